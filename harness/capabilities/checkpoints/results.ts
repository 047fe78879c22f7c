import type { DiffHunk } from '#core/tools/cards'
import type { Change } from './events.ts'

export interface FileDiff {
  hunks: DiffHunk[]
  added: number
  removed: number
  /** What the lines do not show: a binary file, a new mode, contents that were not kept. */
  note?: string
}

/** How to take a change back. `before` is the file as it is now, and `after` is what it would become. */
export interface Restoration extends Change {
  /**
   * `merged`: changed since, and those edits are kept. `conflict`: changed since, and those edits would be replaced.
   * `lost`: one side is not in the store, so nothing can be done.
   */
  state: 'clean' | 'merged' | 'conflict' | 'lost'
  ignored?: true
}

/** Whether it takes back nothing but what the session surely did. */
export const isSafe = ({ state, unsure, ignored }: Restoration): boolean =>
  (state === 'clean' || state === 'merged') && !unsure && !ignored

export interface Restored {
  /** The event that records it, if anything changed. */
  seq?: number
  paths: string[]
  failed: { path: string; reason: string }[]
}

export interface ProjectUsage {
  folder: string
  bytes: number
  sessions: number
}

export interface Limits {
  maxFileMb: number
  maxFiles: number
  maxProjectMb: number
  maxStoreMb: number
  keepDays: number
}
