import { version } from '../../../package.json'

/** The first line from a standing harness. A login shell may print anything before it. */
export const GREETING = `bridle-remote ${version} ${process.pid}`

export function parseGreeting(line: string): { version: string; pid: number } | undefined {
  const [, theirs, pid] = /bridle-remote (\S+) (\d+)$/.exec(line) ?? []
  return theirs ? { version: theirs, pid: Number(pid) } : undefined
}
