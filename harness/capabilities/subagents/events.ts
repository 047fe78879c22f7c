import type { ErrorInfo } from '#core/errors'
import type { Projection } from '#core/session/events'

/** `interrupted`: Bridle was closed, or died, while the child worked. */
export type ChildOutcome = 'completed' | 'failed' | 'cancelled' | 'interrupted'

export interface ChildInfo {
  id: string
  /** Unique among its siblings. */
  name: string
  /** Its parent may give it more work after it has settled. */
  continuable: boolean
  /** The parent's tool call that started it. */
  callId?: string
}

export interface ChildEnd {
  outcome: ChildOutcome
  error?: ErrorInfo
}

declare module '#core/session/events' {
  interface SessionEventMap {
    /** In the parent's log, each time that a child is set to work. */
    'subagent/started': ChildInfo
    'subagent/settled': ChildEnd & { id: string }
  }
}

export interface Child extends ChildInfo {
  /** Absent while it works. */
  end?: ChildEnd
}

/** A session's children, oldest first. A fork owns none of those that came before it. */
export const children: Projection<readonly Child[]> = {
  init: () => [],
  apply(state, { type, data }) {
    if (type === 'session/forked') return []
    if (type !== 'subagent/started' && type !== 'subagent/settled') return state
    const index = state.findIndex(({ id }) => id === data.id)
    if (type === 'subagent/started') return index < 0 ? [...state, data] : state.with(index, data)
    return index < 0
      ? state
      : state.with(index, { ...state[index]!, end: { outcome: data.outcome, error: data.error } })
  },
  copy: (state) => state,
}
