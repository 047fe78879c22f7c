import fs from 'node:fs'
import path from 'node:path'
import { entryAt } from '../paths.ts'

const MAX_ENTRIES = 2000
const MAX_FILE_BYTES = 4 << 20
/** Other tools keep whole checkouts inside their configuration folders. */
const NOT_CONFIGURATION = new Set(['worktrees', 'node_modules'])

export type Snapshot =
  | { kind: 'absent' | 'unwatched' }
  | { kind: 'link'; target: string }
  | { kind: 'file'; mode: number; content: Buffer }
  | { kind: 'folder'; mode: number; entries: Map<string, Snapshot> }

const permissions = (entry: fs.Stats): number => entry.mode & 0o7777

export function takeSnapshot(target: string, budget = { entries: MAX_ENTRIES }): Snapshot {
  try {
    return readSnapshot(target, budget)
  } catch {
    return { kind: 'unwatched' } // it belongs to another user, or went while it was being read
  }
}

function readSnapshot(target: string, budget: { entries: number }): Snapshot {
  const entry = entryAt(target)
  if (!entry) return { kind: 'absent' }
  if (entry.isSymbolicLink()) return { kind: 'link', target: fs.readlinkSync(target) }
  if (budget.entries-- <= 0 || NOT_CONFIGURATION.has(path.basename(target))) return { kind: 'unwatched' }
  if (entry.isFile() && entry.size <= MAX_FILE_BYTES)
    return { kind: 'file', mode: permissions(entry), content: fs.readFileSync(target) }
  if (!entry.isDirectory()) return { kind: 'unwatched' }
  const entries = fs.readdirSync(target).map((name) => [name, takeSnapshot(path.join(target, name), budget)] as const)
  return { kind: 'folder', mode: permissions(entry), entries: new Map(entries) }
}

function matches(target: string, snapshot: Snapshot): boolean {
  const entry = entryAt(target)
  switch (snapshot.kind) {
    case 'unwatched':
      return true
    case 'absent':
      return !entry
    case 'link':
      return !!entry?.isSymbolicLink() && fs.readlinkSync(target) === snapshot.target
    case 'folder':
      return !!entry?.isDirectory()
    case 'file':
      if (!entry?.isFile() || permissions(entry) !== snapshot.mode || entry.size !== snapshot.content.length)
        return false
      return fs.readFileSync(target).equals(snapshot.content)
  }
}

/** Makes a path what it was, and returns the paths that differed. `displace` must move away what is in the way. */
export function restore(
  target: string,
  snapshot: Snapshot,
  displace: (target: string) => void,
  isExempt: (target: string) => boolean,
): string[] {
  if (isExempt(target)) return []
  const differs = !matches(target, snapshot)
  if (differs) {
    if (entryAt(target)) displace(target)
    if (snapshot.kind === 'link') fs.symlinkSync(snapshot.target, target)
    if (snapshot.kind === 'file') fs.writeFileSync(target, snapshot.content, { flag: 'wx' })
    if (snapshot.kind === 'folder') fs.mkdirSync(target)
  }
  if ('mode' in snapshot && permissions(fs.lstatSync(target)) !== snapshot.mode) fs.chmodSync(target, snapshot.mode)
  if (snapshot.kind !== 'folder') return differs ? [target] : []
  const names = new Set([...snapshot.entries.keys(), ...fs.readdirSync(target)])
  const inner = [...names].flatMap((name) =>
    restore(path.join(target, name), snapshot.entries.get(name) ?? { kind: 'absent' }, displace, isExempt),
  )
  return differs ? [target] : inner
}
