// A program of its own: it holds the only handle of a job object, so the whole tree ends when it does.
import fs from 'node:fs'
import { commandLine } from './command-line.ts'
import type { JobOrder } from './job.ts'
import { ownToken, restrictedToken } from './token.ts'
import { received, win32, words } from './win32.ts'

const LIFELINE = 3
const [BASIC_ACCOUNTING, EXTENDED_LIMITS] = [1, 9]
const KILL_ON_JOB_CLOSE = 0x2000
const [STD_INPUT, STD_OUTPUT, STD_ERROR] = [-10, -11, -12]
const HANDLE_FLAG_INHERIT = 1
const STARTF_USESTDHANDLES = 0x100
const SYNCHRONIZE = 0x100000
const [INFINITE, WAIT_TIMEOUT] = [0xffffffff, 0x102]
const JOB_CHECK_MS = 100

const order = JSON.parse(process.env.BRIDLE_JOB!) as JobOrder
delete process.env.BRIDLE_JOB

function report(line: string): void {
  if (!order.tty) fs.writeSync(LIFELINE, `${line}\n`)
  else if (line.startsWith('error')) console.error(line)
}

/** The launcher joins the job first, so that the program is in it from its first instruction. */
function enterJob(): number {
  const job = win32.createJobObject(null, null)
  const limits = Buffer.alloc(144) // JOBOBJECT_EXTENDED_LIMIT_INFORMATION
  limits.writeUInt32LE(KILL_ON_JOB_CLOSE, 16)
  win32.setJobInformation(job, EXTENDED_LIMITS, limits, limits.length)
  win32.assignToJob(job, win32.getCurrentProcess())
  return job
}

function startProgram(): bigint {
  const startup = Buffer.alloc(104) // STARTUPINFOW
  startup.writeUInt32LE(startup.length, 0)
  startup.writeUInt32LE(STARTF_USESTDHANDLES, 60)
  const handles = [STD_INPUT, STD_OUTPUT, order.mergeOutput ? STD_OUTPUT : STD_ERROR].map((kind) =>
    win32.getStdHandle(kind),
  )
  for (const handle of handles) win32.setHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT)
  words(...handles).copy(startup, 80)

  const token = order.limits ? restrictedToken(order.limits) : ownToken()
  const line = Buffer.from(`${commandLine(order.argv)}\0`, 'utf16le')
  const created = Buffer.alloc(24) // PROCESS_INFORMATION
  win32.createProcessAsUser(token, null, line, null, null, 1, 0, null, null, startup, created)
  return created.readBigInt64LE()
}

function activeProcesses(job: number): number {
  const accounting = Buffer.alloc(48) // JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
  win32.queryJobInformation(job, BASIC_ACCOUNTING, accounting, accounting.length, null)
  return accounting.readUInt32LE(40)
}

try {
  // Otherwise a `git.exe` in the project would be found before the real one.
  process.env.NoDefaultCurrentDirectoryInExePath = '1'
  const bridle = win32.openProcess(SYNCHRONIZE, 0, process.ppid)
  const job = enterJob()
  const program = startProgram()
  report('started')
  if (win32.waitForAny(2, words(program, bridle), 0, INFINITE) !== 0) process.exit(1)
  const code = Number(received((into) => win32.getExitCode(program, into)))
  report(`exit ${code}`)
  while (
    !order.tty &&
    activeProcesses(job) > 1 &&
    win32.waitForAny(1, words(bridle), 0, JOB_CHECK_MS) === WAIT_TIMEOUT
  );
  process.exit(code)
} catch (error) {
  report(`error ${order.argv[0]}: ${(error as Error).message}`)
  process.exit(127)
}
