import { once } from 'node:events'
import path from 'node:path'
import { PassThrough, Writable } from 'node:stream'
import { CommandExitError, type CommandHandle } from 'e2b'
import type { Pty } from '#capabilities/sandbox/sandbox'
import type { OwnedProcess, SpawnRequest } from '#capabilities/subprocess/subprocess'
import { TERMINAL_SIZE } from '#capabilities/terminals/info'
import { BridleError, describeError } from '#core/errors'
import { KILLED } from '#native-sandbox/process/owned'
import { quote, type Machine } from './machine.ts'

/** Without this the SDK ends a command after a minute. */
const UNTIMED = { timeoutMs: 0 }

/** A program that was found on this machine's PATH is looked up by name if it lies elsewhere there. */
function launch({ argv: [program = '', ...args], env = {} }: SpawnRequest, tree: string): string {
  const variables = Object.entries({ TMPDIR: '/tmp', ...env, BRIDLE_TREE: tree })
  const defined = variables.flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`))
  const found = `"$(type -P ${quote(program)} || echo ${quote(path.basename(program))})"`
  return `env ${quote(...defined)} ${found} ${quote(...args)}`
}

const marked = (tree: string): string => `grep -lszxF BRIDLE_TREE=${tree} /proc/[0-9]*/environ`

/** E2B signals one process. A tree is all that has its variable or is in its session. */
async function killTree(machine: Machine, tree: string, session: number): Promise<void> {
  const inSession = `grep -lsE '\\) [^Z] [0-9]+ [0-9]+ ${session} ' /proc/[0-9]*/stat`
  const script = `signal() { local all=$({ ${marked(tree)}; ${inSession}; } | cut -d/ -f3); kill -$1 $all; [ -n "$all" ]; }
    signal TERM && signal HUP
    for _ in {1..10}; do signal 0 || exit 0; sleep 0.05; done
    for _ in {1..100}; do signal KILL || exit 0; sleep 0.05; done`
  await machine.run(script).catch(() => {})
}

/** Passes text on up to `mark`, which may come in pieces. What follows it, up to a full stop, goes to `onMark`. */
function upTo(mark: string, sink: PassThrough, onMark: (rest: string) => void): (text: string) => Promise<void> {
  let held = ''
  return async (text) => {
    if (sink.writableEnded) return
    const all = held + text
    const [at, last] = [all.indexOf(mark), all.lastIndexOf(mark[0]!)]
    const cut = at >= 0 ? at : last >= 0 && mark.startsWith(all.slice(last)) ? last : all.length
    held = all.slice(cut)
    const hasRoom = sink.destroyed || sink.write(all.slice(0, cut))
    if (at >= 0 && held.includes('.')) {
      sink.end()
      onMark(held.slice(mark.length, held.indexOf('.')))
    } else if (!hasRoom) {
      const over = new AbortController()
      await Promise.any(['drain', 'close'].map((event) => once(sink, event, over)))
      over.abort()
    }
  }
}

/** The exit code, or why the program was lost from sight. */
const outcomeOf = (handle: CommandHandle<string | undefined>): Promise<number | string> =>
  handle.wait().then(
    ({ exitCode }) => exitCode,
    (error: unknown) => {
      if (!(error instanceof CommandExitError)) return `\n[E2B: ${describeError(error).message}]\n`
      // E2B does not say which signal it was.
      return error.exitCode < 0 ? KILLED : error.exitCode
    },
  )

/**
 * E2B reports the end of one process only. So a wrapper marks the program's exit in both streams, and then lasts as
 * long as the rest of the tree.
 */
export async function spawn(machine: Machine, request: SpawnRequest): Promise<OwnedProcess> {
  const { cwd, mergeOutput } = request
  const tree = crypto.randomUUID()
  const wrapper = `{ ${launch(request, tree)} 2>&${mergeOutput ? 1 : 3} 3>&-; } 3>&2 2>/dev/null
    code=$?; printf '\\002${tree}.' >&2; printf '\\002${tree}%s.' $code
    while [ -n "$(${marked(tree)})" ]; do sleep 0.5; done`
  const [stdout, stderr] = [new PassThrough(), new PassThrough()]
  const exit = Promise.withResolvers<number>()
  const handle = await machine.commands
    .run(`exec setsid bash -c ${quote(wrapper)}`, {
      ...UNTIMED,
      cwd,
      background: true,
      stdin: request.stdin,
      retainOutput: false,
      onStdout: upTo(`\x02${tree}`, stdout, (code) => exit.resolve(Number(code))),
      onStderr: upTo(`\x02${tree}`, stderr, () => {}),
    })
    .catch(async (error: unknown) => {
      if ((await machine.stat(cwd)).kind === 'directory') throw error
      throw new BridleError('NO_FOLDER', `${cwd} is not a folder.`)
    })

  let killed: Promise<void> | undefined
  const ended = outcomeOf(handle).then(async (outcome) => {
    if (typeof outcome === 'string') {
      const reader = mergeOutput ? stdout : stderr
      if (reader.writable && !killed) reader.write(outcome)
      killed ??= killTree(machine, tree, handle.pid)
    }
    await (killed ??= Promise.resolve())
    for (const stream of [stdout, stderr]) stream.end()
    exit.resolve(KILLED)
  })
  // A program that stops reading says why in its exit code. One whose input was lost would wait for ever.
  const stdin = new Writable({
    writev: (chunks, done) =>
      void handle.sendStdin(Buffer.concat(chunks.map(({ chunk }) => chunk as Buffer))).then(() => done(), done),
    final: (done) => void handle.closeStdin().then(() => done(), done),
  }).on('error', () => void kill())

  async function kill(): Promise<void> {
    // Output that nobody reads would hold up the news of the end, and so would a sandbox out of reach.
    await (killed ??= killTree(machine, tree, handle.pid))
    await handle.disconnect()
    for (const stream of [stdout, stderr]) stream.emit('drain')
    await ended
  }
  return { stdin: request.stdin ? stdin : null, stdout, stderr, exited: exit.promise, ended, kill }
}

/** E2B's terminals always start a login shell, which is told to become the program. */
export async function openPty(machine: Machine, request: SpawnRequest): Promise<Pty & { ended: Promise<number> }> {
  const tree = crypto.randomUUID()
  const output = new PassThrough({ encoding: 'utf8' })
  const started = Promise.withResolvers<void>()
  let greeting: Buffer | undefined = Buffer.alloc(0)
  const handle = await machine.pty.create({
    ...UNTIMED,
    ...TERMINAL_SIZE,
    cwd: request.cwd,
    envs: { BRIDLE_START: `unset BRIDLE_START; printf ${tree}; exec ${launch(request, tree)}` },
    async onData(bytes) {
      if (!greeting) {
        if (!output.write(bytes)) await once(output, 'drain')
        return
      }
      greeting = Buffer.concat([greeting, bytes])
      if (!greeting.includes(tree)) return
      output.write(greeting.subarray(greeting.indexOf(tree) + tree.length))
      greeting = undefined
      started.resolve()
    },
  })
  let typing = Promise.resolve()
  const write = (text: string): void => {
    typing = typing.then(() => machine.pty.sendInput(handle.pid, Buffer.from(text))).catch(() => {})
  }
  const ended = outcomeOf(handle).then(async (outcome) => {
    if (typeof outcome === 'string') output.write(outcome)
    await killTree(machine, tree, handle.pid)
    return typeof outcome === 'string' ? KILLED : outcome
  })
  write(' eval "$BRIDLE_START"\n')
  await Promise.race([started.promise, ended])
  return {
    ended,
    write,
    onData: (listener) => void output.on('data', listener),
    onExit: (listener) => void ended.then((exitCode) => listener({ exitCode })),
    resize: (cols, rows) => void machine.pty.resize(handle.pid, { cols, rows }).catch(() => {}),
    kill: () => void killTree(machine, tree, handle.pid),
    pause: () => void output.pause(),
    resume: () => void output.resume(),
  }
}
