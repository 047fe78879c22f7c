import type { Budget, Spending } from './events.ts'

export interface Retries {
  /** Ends a session's wait, if it is in one. */
  skipWait(sessionId: string): void
}

export interface Budgets {
  /** The session's own or, for one that a person started, the one in the settings. */
  limit(sessionId: string): Budget
  /** For sessions that have none of their own. */
  fallback(): Budget
  /** By the session and all the agents under it. */
  spent(sessionId: string): Spending
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    retries: Retries
    budgets: Budgets
  }
}
