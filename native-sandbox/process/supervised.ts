import { spawn } from 'node:child_process'
import type { Socket } from 'node:net'
import { LaunchError } from '../errors.ts'
import { KILLED, type OwnedProcess, type SpawnSpec } from './owned.ts'
import { ownTurn } from './turns.ts'

/**
 * Starts one of our launchers. It reports on descriptor 3 (`started` or `error WHY`, `exit CODE`, `ended`) and ends
 * its tree when that socket closes. `onLost` is called if it dies without having done so.
 */
export async function spawnSupervised(spec: SpawnSpec, onLost?: () => void): Promise<OwnedProcess> {
  await ownTurn()
  const [file, ...args] = spec.argv
  const supervisor = spawn(file!, args, {
    cwd: spec.cwd,
    env: spec.env,
    stdio: [spec.stdin ? 'pipe' : 'ignore', 'pipe', 'pipe', 'pipe'],
    // Out of reach of a signal to Bridle's own process group, which would leave nobody to end the tree.
    detached: process.platform !== 'win32',
    windowsHide: true,
  })
  const started = Promise.withResolvers<OwnedProcess>()
  const exited = Promise.withResolvers<number>()
  const ended = Promise.withResolvers<void>()
  supervisor.on('error', (error) => started.reject(new LaunchError('SPAWN_FAILED', error.message)))
  if (supervisor.pid === undefined) return started.promise

  const [stdin, stdout, stderr] = [supervisor.stdin, supervisor.stdout!, supervisor.stderr!]
  const lifeline = supervisor.stdio[3] as Socket
  // A program may exit without reading its input. Its exit code tells the caller more than EPIPE would.
  for (const pipe of [stdin, lifeline]) pipe?.on('error', () => {})
  // Node throws away the output of a child that exits while nobody listens.
  const keepOutput = (): void => {}
  stderr.on('readable', keepOutput)

  function kill(): Promise<void> {
    if (process.platform === 'win32') supervisor.kill()
    else lifeline.end()
    return ended.promise
  }

  let isWhole = false
  let unfinished = ''
  lifeline.setEncoding('utf8').on('data', (text: string) => {
    const lines = (unfinished + text).split('\n')
    unfinished = lines.pop()!
    for (const line of lines) {
      if (line.startsWith('error ')) started.reject(new LaunchError('SPAWN_FAILED', `Cannot start ${line.slice(6)}`))
      else if (line.startsWith('exit ')) exited.resolve(Number(line.slice(5)))
      else if (line === 'started') {
        stderr.off('readable', keepOutput)
        started.resolve({ stdin, stdout, stderr, exited: exited.promise, ended: ended.promise, kill })
      } else if (line === 'ended') {
        isWhole = true
        ended.resolve()
      }
    }
  })
  lifeline.on('close', () => {
    if (!isWhole) onLost?.()
    exited.resolve(KILLED)
    ended.resolve()
    if (!stderr.listeners('readable').includes(keepOutput)) return
    void stderr.toArray().then((chunks) => {
      started.reject(new LaunchError('SPAWN_FAILED', chunks.join('').trim() || 'The launcher stopped without a word.'))
    }, started.reject)
  })
  return started.promise
}
