import type { ErrorInfo } from '#core/errors'
import { latest, type Projection } from '#core/session/events'

/** A limit on what a session and the agents under it may spend. An empty one is no limit. */
export type Budget = Partial<Spending>

export interface Spending {
  tokens: number
  dollars: number
}

export interface RetryWait {
  error: ErrorInfo
  /** The attempt that will follow the wait. */
  attempt: number
  maxAttempts: number
  /** When the wait ends. */
  until: number
}

declare module '#core/session/events' {
  interface SessionEventMap {
    'retry/waiting': RetryWait
    /** The wait is over, on time or early. */
    'retry/resumed': Record<string, never>
    'budget/set': Budget
  }
}

export const chosenBudget = latest('budget/set')

/** The wait that the session is in now. */
export const retryWait: Projection<RetryWait | undefined> = {
  init: () => undefined,
  apply(wait, { type, data }) {
    if (type === 'retry/waiting') return data
    return type === 'retry/resumed' || type === 'turn/end' || type === 'turn/start' ? undefined : wait
  },
}
