/** What clients see of worktrees. */
import type { WorktreeRef } from '#core/session/events'

export interface Worktree extends WorktreeRef {
  project: string
  /** The session that it was made for, which may have been deleted since. */
  sessionId?: string
  /** Shared by worktrees that were given the same prompt. */
  group?: string
}

export interface ChangedFile {
  /** From the top of the repository. */
  path: string
  status: 'added' | 'changed' | 'removed'
  /** Lines. Absent for a binary file. */
  count?: { added: number; removed: number }
  /** Why git could not merge the two versions. */
  conflict?: string
}

/** What bringing a worktree's work back would do now. */
export interface Preview {
  /** The folder that would be changed. */
  into: string
  files: ChangedFile[]
  /** Ignored files that stand where the work would go. While there are any, nothing is brought back. */
  inTheWay: string[]
  /** What removal would lose besides `files`: commits on no other branch, and repositories inside the worktree. */
  commits: number
  nested: string[]
  /** Names this state of both sides. */
  version: string
  /** The last bring-back can be undone. */
  undoable: boolean
}

export const RESOLUTIONS = ['mine', 'agent', 'markers'] as const
export type Resolution = (typeof RESOLUTIONS)[number]

export interface Setup {
  command: string
  /** The command asks for the network. */
  network: boolean
}
