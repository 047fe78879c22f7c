import type { LogFile } from './log-file.ts'
import { linesOf, type Row } from './rows.ts'

/**
 * For a log whose rows form a tree: the ids from its last row back to the root. A row whose parent was lost with a
 * damaged line follows the row before it.
 */
export async function activeBranch(
  file: LogFile,
  linkOf: (row: Row) => { id: unknown; parent: unknown },
  signal?: AbortSignal,
): Promise<Set<unknown>> {
  const parents = new Map<unknown, unknown>()
  let last: unknown
  for await (const lines of linesOf(file, { bytes: 0, lines: 0, signal })) {
    for (const { id, parent } of lines.flatMap(({ row }) => (row ? linkOf(row) : []))) {
      if (typeof id !== 'string' || parents.has(id)) continue
      parents.set(id, parent === null || parents.has(parent) ? parent : last)
      last = id
    }
  }
  const branch = new Set<unknown>()
  for (let id = last; id; id = parents.get(id)) branch.add(id)
  return branch
}
