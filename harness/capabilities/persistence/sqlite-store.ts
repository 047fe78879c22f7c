import path from 'node:path'
import type { Database, Statement } from 'better-sqlite3'
import type { SessionEvent, SessionHeader } from '#core/session/events'
import type { SessionQuery, SessionStore, StoreChange } from '#core/session/store'
import type { SessionSummary } from '#core/session/summary'
import { guarded, openDatabase, scrub, statement } from './database.ts'
import { eraseSession, reclaimSpace, rewriteSessions } from './erase.ts'
import { attachmentsIn } from './jsonl-format.ts'
import { WriterLock } from './writer-lock.ts'

export const MIGRATIONS = [
  `CREATE TABLE sessions (
     key INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     cwd TEXT NOT NULL,
     parent_id TEXT,
     updated_at INTEGER NOT NULL,
     stored_at INTEGER,
     writer TEXT,
     header TEXT NOT NULL,
     summary TEXT NOT NULL
   ) STRICT;
   CREATE INDEX sessions_by_time ON sessions (updated_at);
   CREATE INDEX sessions_by_write ON sessions (stored_at);
   CREATE INDEX sessions_by_folder ON sessions (cwd);
   CREATE INDEX sessions_by_parent ON sessions (parent_id) WHERE parent_id IS NOT NULL;
   CREATE TABLE events (
     session INTEGER NOT NULL,
     seq INTEGER NOT NULL,
     json TEXT NOT NULL,
     PRIMARY KEY (session, seq)
   ) STRICT;
   CREATE TABLE attachments (
     session INTEGER NOT NULL,
     hash TEXT NOT NULL,
     PRIMARY KEY (session, hash)
   ) STRICT, WITHOUT ROWID;
   CREATE INDEX attachments_by_hash ON attachments (hash);
   CREATE TABLE deletions (stored_at INTEGER PRIMARY KEY, id TEXT NOT NULL, bytes INTEGER NOT NULL) STRICT`,
]

const KEY_OF_ID = '(SELECT key FROM sessions WHERE id = ?)'

/** The clock's time, or just after the last write if that is later. */
const NEXT_WRITE = `max(
  CAST(unixepoch('subsec') * 1e6 AS INTEGER),
  (SELECT ifnull(max(stored_at), 0) + 1 FROM sessions),
  (SELECT ifnull(max(stored_at), 0) + 1 FROM deletions))`

const FILTERS = {
  cwd: 'cwd = @cwd',
  parentId: 'parent_id IS @parentId',
  archived: `summary -> 'archived' = @archived`,
  until: 'updated_at <= @until',
}

export class SqliteStore implements SessionStore {
  readonly #database: Database
  readonly #lock: WriterLock
  readonly #transaction: (work: () => void) => void

  constructor(home: string, file = path.join(home, 'sessions.db')) {
    this.#database = openDatabase(file, MIGRATIONS)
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
      for (const event of events) {
        const json = JSON.stringify(event)
        insert.run(id, event.seq, json)
        for (const hash of attachmentsIn(json)) {
          this.#sql(`INSERT OR IGNORE INTO attachments VALUES (${KEY_OF_ID}, ?)`).run(id, hash)
        }
      }
      this.#sql(`UPDATE sessions SET stored_at = ${NEXT_WRITE}, updated_at = ?, summary = ? WHERE id = ?`).run(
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

  read(id: string, from = 0, to = Infinity): SessionEvent[] {
    const sql = `SELECT json FROM events WHERE session = ${KEY_OF_ID} AND seq >= ? AND seq < ? ORDER BY seq`
    return this.#select(sql, id, from, to)
  }

  list(query: SessionQuery = {}): SessionSummary[] {
    const filters = Object.entries(FILTERS).filter(([field]) => query[field as keyof typeof FILTERS] !== undefined)
    const where = filters.map(([, condition]) => condition).join(' AND ') || 'TRUE'
    const sql = `SELECT summary FROM sessions WHERE ${where} ORDER BY updated_at DESC, key DESC LIMIT @limit`
    return this.#select(sql, { ...query, archived: String(query.archived), limit: query.limit ?? -1 })
  }

  changes(after: number): StoreChange[] {
    const rows = guarded(this.#database, () =>
      this.#sql(
        `SELECT id, stored_at AS storedAt, 0 AS deleted FROM sessions WHERE stored_at > @after
       UNION ALL SELECT id, stored_at, 1 FROM deletions WHERE stored_at > @after ORDER BY 2`,
      ).all({ after }),
    ) as StoreChange[]
    return rows.map((row) => ({ ...row, deleted: Boolean(row.deleted) }))
  }

  move(id: string, cwd: string): void {
    const sql = `UPDATE sessions SET cwd = @cwd, stored_at = ${NEXT_WRITE},
      header = json_set(header, '$.cwd', @cwd), summary = json_set(summary, '$.cwd', @cwd) WHERE id = @id`
    this.#write(() => this.#sql(sql).run({ id, cwd }))
  }

  delete(ids: string[]): string[] {
    let unused: string[] = []
    this.#write(() => {
      const hashes = this.#sql(`SELECT hash FROM attachments WHERE session = ${KEY_OF_ID}`).pluck()
      const named = new Set(ids.flatMap((id) => hashes.all(id) as string[]))
      for (const id of ids) {
        // Timed first, so that it comes after the session's own last write.
        const storedAt = this.#sql(`SELECT ${NEXT_WRITE}`).pluck().get()
        this.#sql('INSERT INTO deletions VALUES (?, ?, ?)').run(storedAt, id, eraseSession(this.#database, id))
      }
      rewriteSessions(this.#database)
      unused = [...named].filter((hash) => !this.#sql('SELECT 1 FROM attachments WHERE hash = ?').get(hash))
    })
    try {
      reclaimSpace(this.#database)
    } catch {
      // It takes room of its own, which a full disk lacks. The text is gone, and the next deletion tries again.
    }
    guarded(this.#database, () => scrub(this.#database))
    return unused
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
    return statement(this.#database, source)
  }

  #select<T>(source: string, ...parameters: unknown[]): T[] {
    return guarded(this.#database, () => {
      const rows = this.#sql(source)
        .pluck()
        .all(...parameters) as string[]
      return rows.map((json) => JSON.parse(json) as T)
    })
  }

  #write(work: () => void): void {
    guarded(this.#database, () => this.#transaction(work))
  }
}
