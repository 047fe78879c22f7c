import type { SessionEvent, SessionHeader } from './events.ts'
import type { SessionSummary } from './summary.ts'

export interface SessionQuery {
  cwd?: string
  /** `null` asks for sessions that have no parent. */
  parentId?: string | null
  archived?: boolean
  /** The latest `updatedAt`, included. */
  until?: number
  limit?: number
}

export interface StoreChange {
  id: string
  /** In microseconds. Each write has a later time than all before it, whichever process made them. */
  storedAt: number
  deleted: boolean
}

/** The persistence seam. It is synchronous, so nothing can slip between storing a call and running it. */
export interface SessionStore {
  /** Stores a new session, whole or not at all, with this process as its writer. */
  create(header: SessionHeader, events: readonly SessionEvent[], summary: SessionSummary): void
  append(id: string, events: readonly SessionEvent[], summary: SessionSummary): void
  header(id: string): SessionHeader | undefined
  summary(id: string): SessionSummary | undefined
  /** The events from seq `from` on, up to but not including `to`. */
  read(id: string, from?: number, to?: number): SessionEvent[]
  /** Most recently updated first. */
  list(query?: SessionQuery): SessionSummary[]
  /** The sessions that were written or deleted after a `storedAt`, oldest first. */
  changes(after: number): StoreChange[]
  /** Gives a session, of which this process is the writer, another project folder. */
  move(id: string, cwd: string): void
  /** Erases sessions, leaving none of their text on disk. Returns the attachments that no session names any more. */
  delete(ids: string[]): string[]
  /** Makes this process the session's writer, unless one that is still alive already is. */
  acquire(id: string): boolean
  release(id: string): void
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    store: SessionStore
  }
}
