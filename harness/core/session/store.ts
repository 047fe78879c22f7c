import type { SessionEvent, SessionHeader } from './events.ts'
import type { SessionSummary } from './summary.ts'

export interface SessionQuery {
  cwd?: string
  /** `null` asks for sessions that have no parent. */
  parentId?: string | null
  /** Bounds on `updatedAt`, both included. */
  since?: number
  until?: number
  limit?: number
}

/** The persistence seam. It is synchronous, so nothing can slip between storing a call and running it. */
export interface SessionStore {
  /** Stores a new session, whole or not at all, with this process as its writer. */
  create(header: SessionHeader, events: readonly SessionEvent[], summary: SessionSummary): void
  append(id: string, events: readonly SessionEvent[], summary: SessionSummary): void
  header(id: string): SessionHeader | undefined
  summary(id: string): SessionSummary | undefined
  /** The events from seq `from` on. */
  read(id: string, from?: number): SessionEvent[]
  /** Most recently updated first. */
  list(query?: SessionQuery): SessionSummary[]
  /** Makes this process the session's writer, unless one that is still alive already is. */
  acquire(id: string): boolean
  release(id: string): void
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    store: SessionStore
  }
}
