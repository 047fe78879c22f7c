import type { Agent } from '#core/agent/agent'
import type { DiffHunk } from '#core/tools/cards'
import type { WorktreeRef } from '#core/session/events'
import type { Preview, Resolution, Setup, Worktree } from './types.ts'

export interface NewWorktree {
  project: string
  /** The branch is named after its first words. */
  title: string
  group?: string
  /** The worktree starts with this agent's files, committed or not, and its work goes back to them. */
  parent?: Agent
}

/** Git worktrees for agents. Each goes by the name of its branch. */
export interface Worktrees {
  /** Makes a worktree and has `start` make its agent. If that fails, the worktree goes again. */
  create(request: NewWorktree, start: (worktree: WorktreeRef) => Promise<Agent>): Promise<Agent>
  /** Oldest first. */
  list(project: string): Worktree[]
  /** Changes no file. */
  preview(branch: string): Promise<Preview>
  /** One file of a preview. A file in conflict has markers. */
  diff(branch: string, version: string, path: string): Promise<DiffHunk[]>
  /**
   * Writes the work into the files of `into`, and leaves HEAD, branches and the index alone. Throws WORKTREE_CHANGED
   * if `version` is no longer what a preview gives, and CONFLICTS if one has no resolution.
   */
  bringBack(branch: string, version: string, resolutions?: Record<string, Resolution>): Promise<void>
  undo(branch: string): Promise<void>
  /** Throws HOLDS_WORK if something would be lost, unless `discard` is the version of the preview that showed it. */
  remove(branch: string, discard?: string): Promise<void>
  /** For the parent of a child that has come to rest: where its work is. A worktree that holds none is removed. */
  handOver(child: Agent): Promise<string>
  setup(project: string): Setup | undefined
  setSetup(project: string, setup: Setup): void
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    worktrees: Worktrees
  }
}
