import type { Projection } from '#core/session/events'

/** Only an `active` goal keeps its agent going. `exhausted`: it has used all its rounds. */
export type GoalStatus = 'active' | 'paused' | 'blocked' | 'exhausted' | 'complete'

export interface Goal {
  objective: string
  status: GoalStatus
  /** Why it is no longer active. */
  note?: string
  /** The turns that Bridle has started for it, and the most that it may. */
  round: number
  maxRounds: number
}

export interface GoalState {
  /** Goes up with each change, but not with each round. A change names the revision that it was made against. */
  revision: number
  goal?: Goal
}

declare module '#core/session/events' {
  interface SessionEventMap {
    'goal/changed': GoalState
    'goal/round': { round: number }
  }
}

export const goalState: Projection<GoalState> = {
  init: () => ({ revision: 0 }),
  apply(state, { type, data }) {
    const { revision, goal } = state
    if (type === 'goal/changed') return data
    if (type === 'goal/round' && goal) return { revision, goal: { ...goal, ...data } }
    if (type !== 'session/forked') return state
    if (data.child) return { revision }
    return goal?.status === 'active'
      ? { revision, goal: { ...goal, status: 'paused', note: 'The session was forked.' } }
      : state
  },
  copy: (state) => state,
}
