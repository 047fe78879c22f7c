import { createHash } from 'node:crypto'
import type { Database, Statement } from 'better-sqlite3'
import { openDatabase, scrub, statement } from '#capabilities/persistence/database'
import type { SessionEvent } from '#core/session/events'
import type { SessionStore, StoreChange } from '#core/session/store'
import { indexedText } from '../text.ts'

/** The index holds no copy of the text. A row's id is its session's key and its event's seq. */
export const MIGRATIONS = [
  `CREATE TABLE sessions (
     key INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     length INTEGER NOT NULL DEFAULT 0,
     stored_at INTEGER NOT NULL DEFAULT 0
   ) STRICT;
   CREATE INDEX sessions_by_write ON sessions (stored_at);
   CREATE VIRTUAL TABLE words USING fts5(text, folder, content = '', contentless_delete = 1, tokenize = 'trigram case_sensitive 1')`,
]

const SEQ_BITS = 32n
const EVENTS_IN_A_READ = 64
const PAGES_IN_A_MERGE = 64
const MATCHES_IN_A_SESSION = 3

interface Row {
  key: number
  length: number
}

const rowidOf = (key: number, seq: number): bigint => (BigInt(key) << SEQ_BITS) + BigInt(seq)

/** A folder as exactly one trigram, so that the index itself narrows a search to a project. */
function folderMark(cwd: string): string {
  const hash = createHash('sha256').update(cwd).digest()
  return String.fromCodePoint(...[0, 2, 4].map((at) => 0x2_0000 + (hash.readUInt16LE(at) >> 1)))
}

/** An FTS5 index of a store. Its long jobs are generators, which yield wherever the caller may commit and pause. */
export class TextIndex {
  readonly #database: Database
  readonly #store: SessionStore

  constructor(file: string, store: SessionStore) {
    this.#database = openDatabase(file, MIGRATIONS)
    this.#store = store
  }

  /** The changes to the store that are not indexed yet. */
  backlog(): StoreChange[] {
    const indexedUpTo = this.#sql('SELECT ifnull(max(stored_at), 0) FROM sessions').pluck().get() as number
    return this.#store.changes(indexedUpTo).filter(({ id, deleted }) => !deleted || this.#row(id))
  }

  /** Runs a job for about `ms` in one transaction, and says whether it is done. */
  advance(job: Iterator<void>, ms: number): boolean {
    const end = performance.now() + ms
    const run = (): boolean => {
      while (!job.next().done) if (performance.now() > end) return false
      return true
    }
    return this.#database.transaction(run).immediate()
  }

  *add({ id, storedAt }: StoreChange): Generator<void> {
    const header = this.#store.header(id)
    if (!header) return
    this.#sql('INSERT OR IGNORE INTO sessions (id) VALUES (?)').run(id)
    // The row is read again after each pause, in which another process may have gone on.
    for (let row, unread: SessionEvent[] = []; (row = this.#row(id)); yield) {
      if (unread[0]?.seq !== row.length) unread = this.#store.read(id, row.length, row.length + EVENTS_IN_A_READ)
      const event = unread.shift()
      if (!event) break
      this.#insert(row, event, header.cwd)
    }
    this.#sql('UPDATE sessions SET stored_at = ? WHERE id = ?').run(storedAt, id)
  }

  /**
   * A deleted row's words stay in the file until their segment is merged, so this merges everything. FTS5's own
   * `secure-delete` takes seconds for each megabyte of text.
   */
  *remove(ids: string[]): Generator<void> {
    const rows = ids.flatMap((id) => this.#row(id) ?? [])
    if (rows.length === 0) return
    const erase = this.#sql('DELETE FROM words WHERE rowid >= ? AND rowid < ?')
    for (const { key, length } of rows) {
      for (let seq = 0; seq < length; seq += EVENTS_IN_A_READ, yield) {
        erase.run(rowidOf(key, seq), rowidOf(key, seq + EVENTS_IN_A_READ))
      }
    }
    const written = (): number => this.#sql('SELECT total_changes()').pluck().get() as number
    // A merge that had work to do changes at least two rows.
    for (let before = -Infinity; written() - before >= 2; yield) {
      before = written()
      this.#sql(`INSERT INTO words (words, rank) VALUES ('merge', -${PAGES_IN_A_MERGE})`).run()
    }
    // Last, so that the backlog still has them if this is cut short.
    for (const { key } of rows) this.#sql('DELETE FROM sessions WHERE key = ?').run(key)
  }

  /** The sessions with an event that has every term, the last indexed first, with the latest few of those events. */
  find(terms: string[], limit: number, cwd?: string): { id: string; seqs: number[] }[] {
    const phrases = [...terms.map((term) => `text: "${term}"`), ...(cwd ? [`folder: "${folderMark(cwd)}"`] : [])]
    const matches = this.#sql('SELECT rowid FROM words(?) WHERE rowid < ? ORDER BY rowid DESC').pluck().safeIntegers()
    const found = new Map<bigint, number[]>()
    /** Returns where to go on from, if a session has enough: seeking past the rest of it beats reading them. */
    const scan = (below: bigint): bigint | undefined => {
      for (const rowid of matches.iterate(phrases.join(' AND '), below) as Iterable<bigint>) {
        const key = rowid >> SEQ_BITS
        if (!found.has(key) && found.size === limit) break
        const seqs = found.get(key) ?? []
        found.set(key, [...seqs, Number(rowid - (key << SEQ_BITS))])
        if (seqs.length + 1 === MATCHES_IN_A_SESSION) return key << SEQ_BITS
      }
      return undefined
    }
    for (let below: bigint | undefined = 1n << 62n; below;) below = scan(below)
    const idOf = this.#sql('SELECT id FROM sessions WHERE key = ?').pluck()
    return Array.from(found, ([key, seqs]) => ({ id: idOf.get(key) as string, seqs }))
  }

  scrub(): void {
    scrub(this.#database)
  }

  close(): void {
    this.#database.close()
  }

  #insert({ key }: Row, event: SessionEvent, cwd: string): void {
    const text = indexedText(event)
    const insert = this.#sql('INSERT INTO words (rowid, text, folder) VALUES (?, ?, ?)')
    if (text) insert.run(rowidOf(key, event.seq), text, folderMark(cwd))
    this.#sql('UPDATE sessions SET length = ? WHERE key = ?').run(event.seq + 1, key)
  }

  #row(id: string): Row | undefined {
    return this.#sql('SELECT key, length FROM sessions WHERE id = ?').get(id) as Row | undefined
  }

  #sql(source: string): Statement {
    return statement(this.#database, source)
  }
}
