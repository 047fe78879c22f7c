import type { State } from '#capabilities/state/state'
import type { Worktree } from './types.ts'

export interface WorktreeRecord extends Worktree {
  /** The top of the project's checkout, and the git folder that it shares with its worktrees. */
  top: string
  common: string
  /** The branch of the worktree that this one was made from. */
  from?: string
  /** The commit at which the branch began. */
  start: string
  /** A commit of its files when they were last brought back; at first, `start`. */
  base: string
  undo?: { into: string; before: string; after: string; base: string }
  needsSetup?: boolean
}

const KEY = 'worktree:'

/** Kept apart from the sessions, so that a worktree can outlive them. */
export class Records {
  readonly #state: State

  constructor(state: State) {
    this.#state = state
  }

  get(branch: string): WorktreeRecord | undefined {
    return this.#state.get(KEY + branch) as WorktreeRecord | undefined
  }

  all(): WorktreeRecord[] {
    return this.#state.entries(KEY).map(([, record]) => record as WorktreeRecord)
  }

  update(branch: string, changes: Partial<WorktreeRecord>): void {
    this.#state.set(KEY + branch, { ...this.get(branch), ...changes })
  }

  delete(branch: string): void {
    this.#state.set(KEY + branch, undefined)
  }
}
