import * as z from 'zod/mini'
import { RESOLUTIONS, type Preview, type Setup, type Worktree } from '#capabilities/worktrees/types'
import type { DiffHunk } from '#core/tools/cards'
import { method } from '../define.ts'

export type { Preview, Resolution, Setup, Worktree } from '#capabilities/worktrees/types'

const project = z.object({ project: z.string() })
const worktree = z.object({ branch: z.string() })
const version = z.string().check(z.regex(/^([\da-f]+\.){4}\d+$/, 'the version of a preview'))

/** `sessions.create` makes a worktree. */
export const worktreeEndpoints = {
  'worktrees.list': method(project).returns<{ worktrees: Worktree[]; setup?: Setup }>(),
  /** A blank command removes it. */
  'worktrees.setSetup': method(
    z.extend(project, { command: z.string().check(z.maxLength(10_000)), network: z.boolean() }),
  ).returns(),
  'worktrees.preview': method(worktree).returns<Preview>(),
  'worktrees.diff': method(z.extend(worktree, { version, path: z.string() })).returns<DiffHunk[]>(),
  /** Fails with `WORKTREE_CHANGED` unless both sides are as the preview saw them. */
  'worktrees.bringBack': method(
    z.extend(worktree, { version, resolutions: z.optional(z.record(z.string(), z.enum(RESOLUTIONS))) }),
  ).returns(),
  'worktrees.undo': method(worktree).returns(),
  /** Fails with `HOLDS_WORK` if work would be lost, unless `discard` is the version of the preview that showed it. */
  'worktrees.remove': method(z.extend(worktree, { discard: z.optional(version) })).returns(),
}
