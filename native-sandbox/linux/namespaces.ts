import { spawn } from 'node:child_process'
import { once } from 'node:events'
import type { Socket } from 'node:net'
import type { Readable } from 'node:stream'
import { json, text } from 'node:stream/consumers'
import { ownTurn } from '../process/turns.ts'

/** The user, process and network namespaces that an agent's commands share. They end with Bridle. */
export interface Namespaces {
  pid: number
  isOpen(): boolean
  /** Ends the processes whose supervisor was killed. */
  endOrphans(): void
  close(): Promise<void>
}

export async function openNamespaces(bwrap: string, launcher: string): Promise<Namespaces> {
  await ownTurn()
  // bwrap makes them, because Ubuntu's AppArmor rules can allow that one program to.
  const flags =
    '--unshare-user --unshare-pid --unshare-net --as-pid-1 --dev-bind / / --proc /proc --cap-drop ALL --info-fd 3'
  const holder = spawn(bwrap, [...flags.split(' '), launcher, 'hold'], {
    cwd: '/',
    env: {},
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    detached: true,
  })
  await once(holder, 'spawn')
  const gone = once(holder, 'exit')
  holder.stdin.on('error', () => {})
  const complaint = text(holder.stderr)
  const info = json(holder.stdio[3] as Readable).catch(() => undefined)
  const isReady = await Promise.race([once(holder.stdout, 'data').then(() => true), gone.then(() => false)])
  if (!isReady) throw new Error((await complaint).trim())
  const pid = ((await info) as { 'child-pid': number })['child-pid']

  holder.unref()
  for (const pipe of holder.stdio) (pipe as Socket).unref()
  return {
    pid,
    isOpen: () => holder.exitCode === null && holder.signalCode === null,
    endOrphans: () => void holder.stdin.write('\n'),
    async close() {
      holder.ref()
      holder.stdin.end()
      await gone
    },
  }
}
