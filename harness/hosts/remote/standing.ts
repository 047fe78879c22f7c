import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { chmodSync, closeSync, mkdirSync, openSync, readFileSync, rmSync, statSync } from 'node:fs'
import net from 'node:net'
import os from 'node:os'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { onLines } from '#api/lines'
import type { Api } from '#api/server/api'
import { lock } from '#capabilities/persistence/writer-lock'
import { BridleError, describeError } from '#core/errors'
import { apiOf, type Boot } from '../cli/command.ts'
import { bridleHome } from '../home.ts'
import { packageRoot } from '../package-root.ts'
import { MAX_MESSAGE_BYTES, MAX_UNSENT_BYTES } from '../served.ts'
import { GREETING, parseGreeting } from './greeting.ts'

/** What `sockaddr_un` holds on macOS. A longer path is cut short, and could then lie outside the home. */
const MAX_SOCKET_PATH = 103
const START_MS = 45_000
const POLL_MS = 25
const LOCK_WAIT_MS = 200

/** In Bridle's home, which every sandbox hides. */
const folder = path.join(bridleHome(process.env), 'remote')
const socketPath = path.join(folder, 'socket')

function prepareFolder(): void {
  if (process.platform === 'win32') throw new BridleError('UNSUPPORTED', 'A remote host must run Linux or macOS.')
  if (Buffer.byteLength(socketPath) > MAX_SOCKET_PATH) {
    throw new BridleError('BAD_HOME', `${socketPath} is too long for a socket. Set a shorter BRIDLE_HOME.`)
  }
  mkdirSync(folder, { recursive: true, mode: 0o700 })
  chmodSync(folder, 0o700)
}

function answer(api: Api, socket: net.Socket, stopping: AbortSignal): void {
  const send = (text: string): unknown =>
    socket.writableLength > MAX_UNSENT_BYTES ? socket.destroy() : socket.write(`${text}\n`)
  send(GREETING)
  const stop = api.serve(
    {
      send,
      onMessage: (listener) => onLines(socket, (line) => stopping.aborted || listener(line), MAX_MESSAGE_BYTES),
    },
    () => socket.destroy(),
  )
  // The socket closes only with the process, so that `stop` can wait for the agents to have stopped.
  socket
    .unref()
    .on('close', stop)
    .on('error', () => socket.destroy())
}

/** Runs the one standing harness of this home, until it is signalled. */
export async function serve(boot: Boot): Promise<number> {
  prepareFolder()
  let held: ReturnType<typeof lock>
  try {
    // Without a wait, two that start together can each turn the other away.
    held = lock(path.join(folder, 'lock'), LOCK_WAIT_MS)
  } catch (error) {
    if (describeError(error).code !== 'SQLITE_BUSY') throw error
    console.error('Bridle is already running for remote windows.')
    return 0
  }
  return boot(async (ctx, interrupted) => {
    const api = apiOf(ctx)
    rmSync(socketPath, { force: true })
    const server = net.createServer((socket) => answer(api, socket, interrupted))
    await once(server.listen(socketPath), 'listening')
    chmodSync(socketPath, 0o600)
    if (!interrupted.aborted) await once(interrupted, 'abort')
    server.close()
    return 0
  }).finally(() => held.close())
}

async function reach(): Promise<net.Socket | undefined> {
  const socket = net.connect(socketPath)
  try {
    await once(socket, 'connect')
    return socket
  } catch (error) {
    if (['ENOENT', 'ECONNREFUSED'].includes(describeError(error).code)) return undefined
    throw error
  }
}

/** In a session of its own, so that the end of the ssh login does not reach it. */
async function start(): Promise<net.Socket> {
  const logFile = path.join(folder, 'log')
  const log = openSync(logFile, 'a', 0o600)
  const logged = statSync(logFile).size
  const args = [path.join(packageRoot, 'bin/bridle.cjs'), 'remote', 'serve']
  const child = spawn(process.execPath, args, { cwd: os.homedir(), detached: true, stdio: ['ignore', log, log] })
  child.unref()
  closeSync(log)
  // It exits with 0 if another got there first, which will soon listen.
  for (const deadline = Date.now() + START_MS; !child.exitCode && !child.signalCode && Date.now() < deadline;) {
    const socket = await reach()
    if (socket) return socket
    await sleep(POLL_MS)
  }
  throw new BridleError('REMOTE_FAILED', readFileSync(logFile).subarray(logged).toString().trim() || `See ${logFile}.`)
}

/** Joins standard input and output to the standing harness, which it starts if need be. */
export async function attach(): Promise<number> {
  prepareFolder()
  const socket = (await reach()) ?? (await start())
  process.stdin
    .pipe(socket)
    .pipe(process.stdout)
    .on('error', () => socket.destroy())
  await once(socket, 'close').finally(() => process.stdin.destroy())
  return 0
}

/** Says whether the standing harness runs, and with `stop` ends it. */
export async function report(stop: boolean): Promise<number> {
  const socket = await reach()
  if (!socket) {
    console.log('Bridle is not running for remote windows.')
    return stop ? 0 : 1
  }
  const { version, pid } = parseGreeting(await new Promise<string>((resolve) => onLines(socket, resolve)))!
  if (stop) process.kill(pid, 'SIGTERM')
  else socket.destroy()
  await once(socket, 'close')
  console.log(`Bridle ${version} (process ${pid}) ${stop ? 'has stopped' : 'is running for remote windows'}.`)
  return 0
}
