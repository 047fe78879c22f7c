import path from 'node:path'
import type { Database, Statement } from 'better-sqlite3'
import type { SessionEvent, SessionHeader } from '#core/session/events'
import type { SessionQuery, SessionStore } from '#core/session/store'
import type { SessionSummary } from '#core/session/summary'
import { openDatabase, storageError } from './database.ts'
import { WriterLock } from './writer-lock.ts'

const MIGRATIONS = [
  `CREATE TABLE sessions (
     key INTEGER PRIMARY KEY,
     id TEXT NOT NULL UNIQUE,
     cwd TEXT NOT NULL,
     parent_id TEXT,
     updated_at INTEGER NOT NULL,
     writer TEXT,
     header TEXT NOT NULL,
     summary TEXT NOT NULL
   ) STRICT;
   CREATE INDEX sessions_by_time ON sessions (updated_at);
   CREATE INDEX sessions_by_folder ON sessions (cwd);
   CREATE INDEX sessions_by_parent ON sessions (parent_id) WHERE parent_id IS NOT NULL;
   CREATE TABLE events (
     session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
     seq INTEGER NOT NULL,
     json TEXT NOT NULL,
     PRIMARY KEY (session, seq)
   ) STRICT`,
]

const KEY_OF_ID = '(SELECT key FROM sessions WHERE id = ?)'

const FILTERS = {
  cwd: 'cwd = @cwd',
  parentId: 'parent_id IS @parentId',
  since: 'updated_at >= @since',
  until: 'updated_at <= @until',
}

export class SqliteStore implements SessionStore {
  readonly #database: Database
  readonly #lock: WriterLock
  readonly #statements = new Map<string, Statement>()
  readonly #transaction: (work: () => void) => void

  constructor(home: string) {
    this.#database = openDatabase(path.join(home, 'sessions.db'), MIGRATIONS)
    this.#lock = new WriterLock(path.join(home, 'writers'))
    this.#transaction = this.#database.transaction((work: () => void) => work()).immediate
  }

  create(header: SessionHeader, events: readonly SessionEvent[], summary: SessionSummary): void {
    const { id, cwd, parentId = null } = header
    this.#write(() => {
      this.#sql(
        `INSERT INTO sessions (id, cwd, parent_id, updated_at, writer, header, summary) VALUES (?, ?, ?, 0, ?, ?, '')`,
      ).run(id, cwd, parentId, this.#lock.id, JSON.stringify(header))
      this.append(id, events, summary)
    })
  }

  append(id: string, events: readonly SessionEvent[], summary: SessionSummary): void {
    this.#write(() => {
      const insert = this.#sql(`INSERT INTO events VALUES (${KEY_OF_ID}, ?, ?)`)
      for (const event of events) insert.run(id, event.seq, JSON.stringify(event))
      this.#sql('UPDATE sessions SET updated_at = ?, summary = ? WHERE id = ?').run(
        summary.updatedAt,
        JSON.stringify(summary),
        id,
      )
    })
  }

  header(id: string): SessionHeader | undefined {
    return this.#select<SessionHeader>('SELECT header FROM sessions WHERE id = ?', id)[0]
  }

  summary(id: string): SessionSummary | undefined {
    return this.#select<SessionSummary>('SELECT summary FROM sessions WHERE id = ?', id)[0]
  }

  read(id: string, from = 0): SessionEvent[] {
    return this.#select(`SELECT json FROM events WHERE session = ${KEY_OF_ID} AND seq >= ? ORDER BY seq`, id, from)
  }

  list(query: SessionQuery = {}): SessionSummary[] {
    const filters = Object.entries(FILTERS).filter(([field]) => query[field as keyof typeof FILTERS] !== undefined)
    const where = filters.map(([, condition]) => condition).join(' AND ') || 'TRUE'
    const sql = `SELECT summary FROM sessions WHERE ${where} ORDER BY updated_at DESC, key DESC LIMIT @limit`
    return this.#select(sql, { ...query, limit: query.limit ?? -1 })
  }

  acquire(id: string): boolean {
    let acquired = false
    this.#write(() => {
      const writer = this.#sql('SELECT writer FROM sessions WHERE id = ?').pluck().get(id) as string | null
      if (writer && writer !== this.#lock.id && this.#lock.isAlive(writer)) return
      acquired = this.#sql('UPDATE sessions SET writer = ? WHERE id = ?').run(this.#lock.id, id).changes === 1
    })
    return acquired
  }

  release(id: string): void {
    this.#write(() => this.#sql('UPDATE sessions SET writer = NULL WHERE id = ? AND writer = ?').run(id, this.#lock.id))
  }

  close(): void {
    this.#database.close()
    this.#lock.close()
  }

  #sql(source: string): Statement {
    if (!this.#statements.has(source)) this.#statements.set(source, this.#database.prepare(source))
    return this.#statements.get(source)!
  }

  #select<T>(source: string, ...parameters: unknown[]): T[] {
    const rows = this.#sql(source)
      .pluck()
      .all(...parameters) as string[]
    return rows.map((json) => JSON.parse(json) as T)
  }

  #write(work: () => void): void {
    try {
      this.#transaction(work)
    } catch (error) {
      throw storageError(this.#database.name, error)
    }
  }
}
