import { describeError } from '#core/errors'
import type { Found } from './scanner.ts'
import type { Activity } from './store.ts'
import { TICK_MS } from './versions.ts'

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return describeError(error).code === 'EPERM'
  }
}

/** Leaves out what another Bridle wrote in the same folder, and puts in doubt what its commands may have. */
export function allowForOthers(found: Found[], others: Activity[]): Found[] {
  const written = new Map(others.map(({ path, version }) => [path, version ?? undefined]))
  const commands = others.filter(({ path, pid, end }) => !path && (end || isAlive(pid)))
  return found.flatMap((change) => {
    const { path, after, time } = change
    if (written.has(path) && written.get(path) === after) return []
    const overlaps = ({ start, end }: Activity): boolean =>
      time === undefined || (time >= start - TICK_MS && time <= (end ?? Infinity) + TICK_MS)
    return written.has(path) || commands.some(overlaps) ? { ...change, unsure: true } : change
  })
}
