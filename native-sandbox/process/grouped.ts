import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { constants } from 'node:os'
import { LaunchError } from '../errors.ts'
import { outputUntil } from './late-output.ts'
import type { OwnedProcess, SpawnSpec } from './owned.ts'
import { ownTurn } from './turns.ts'

const GROUP_CHECK_MS = 500

/** Waits for its input to close, then ends a process group and whatever left it but still carries its mark. */
const WATCHDOG = `
read -r mark; read -r _
marked() { ps ${process.platform === 'darwin' ? '-axwwE' : 'axwwe'} -o pid= -o command= | MARK=$mark awk 'index($0, "BRIDLE_TREE=" ENVIRON["MARK"]) { print $1 }'; }
kill -s TERM -- "-$1" && sleep 0.5
kill -s KILL -- "-$1"
for pid in $(marked); do kill -s KILL "$pid"; done`

function hasMembers(group: number): boolean {
  try {
    return process.kill(-group, 0)
  } catch {
    return false
  }
}

/** Owns a tree where there is no subreaper: on macOS, and on Linux when the launcher is not built. */
export async function spawnGrouped(spec: SpawnSpec): Promise<OwnedProcess> {
  await ownTurn()
  const [file, ...args] = spec.argv
  const mark = randomUUID()
  const child = spawn(file!, args, {
    cwd: spec.cwd,
    env: { ...spec.env, BRIDLE_TREE: mark },
    stdio: [spec.stdin ? 'pipe' : 'ignore', 'pipe', 'pipe'],
    detached: true,
  })
  if (child.pid === undefined) {
    const [error] = (await once(child, 'error')) as [Error]
    throw new LaunchError('SPAWN_FAILED', `Cannot start ${file}: ${error.message}`)
  }
  const group = child.pid
  const watchdog = spawn('/bin/sh', ['-c', WATCHDOG, 'watchdog', String(group)], {
    env: { PATH: '/usr/bin:/bin' },
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  })
  for (const pipe of [child.stdin, watchdog.stdin]) pipe?.on('error', () => {})
  watchdog.stdin.write(`${mark}\n`)

  const exited = new Promise<number>((resolve) => {
    child.once('exit', (code, signal) => resolve(code ?? 128 + constants.signals[signal!]))
  })
  const watched = new Promise((resolve) => watchdog.once('exit', resolve).once('error', resolve))
  const ended = Promise.all([exited, watched]).then(() => {})
  function kill(): Promise<void> {
    watchdog.stdin.end()
    return ended
  }
  function releaseWhenEmpty(): void {
    if (hasMembers(group) && watchdog.stdin.writable) setTimeout(releaseWhenEmpty, GROUP_CHECK_MS).unref()
    else void kill()
  }
  void exited.then(releaseWhenEmpty)

  const [out, err] = [child.stdout!, child.stderr!]
  const stdout = outputUntil(exited, spec.mergeOutput ? [out, err] : [out])
  return { stdin: child.stdin, stdout, stderr: outputUntil(exited, spec.mergeOutput ? [] : [err]), exited, ended, kill }
}
