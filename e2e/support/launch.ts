import { spawn, type ChildProcess } from 'node:child_process'
import { once } from 'node:events'
import { createInterface } from 'node:readline'
import { text } from 'node:stream/consumers'
import { BRIDLE_BIN } from './programs.ts'

type Env = Record<string, string | undefined>

export async function endProcess(child: ChildProcess, signal: NodeJS.Signals): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return
  child.kill(signal)
  await once(child, 'exit')
}

/** Starts the built CLI. */
export function startBridle(args: string[], env: Env, cwd?: string) {
  const child = spawn(process.execPath, [BRIDLE_BIN, ...args], { env, cwd })
  const done = Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]).then(
    ([[code], stdout, stderr]) => ({
      code: code as number | null,
      stdout,
      stderr,
    }),
  )
  return { child, done }
}

/** Starts `bridle web`, and waits for its address. */
export async function startWeb(args: string[], env: Env): Promise<{ child: ChildProcess; url: string }> {
  const child = spawn(process.execPath, [BRIDLE_BIN, 'web', ...args], { env, stdio: ['ignore', 'pipe', 'inherit'] })
  for await (const line of createInterface(child.stdout)) {
    const url = /http:\S+/.exec(line)?.[0]
    if (url) return { child, url }
  }
  throw new Error('bridle web ended before it printed its address.')
}
