import { createHash } from 'node:crypto'
import type { Database, Statement } from 'better-sqlite3'
import { openDatabase, scrub } from '#capabilities/persistence/database'
import type { SessionEvent } from '#core/session/events'
import type { SessionStore, StoreChange } from '#core/session/store'
import { indexedText } from '../text.ts'

/** The index holds no copy of the text. A row's id is its session's key and its event's seq. */
const MIGRATIONS = [
  `CREATE TABLE sessions (
     key INTEGER PRIMARY KEY AUTOINCREMENT,
     id TEXT NOT NULL UNIQUE,
     length INTEGER NOT NULL DEFAULT 0,
     stored_at INTEGER NOT NULL DEFAULT 0
   ) STRICT;
   CREATE INDEX sessions_by_write ON sessions (stored_at);
   CREATE VIRTUAL TABLE words USING fts5(text, folder, content = '', columnsize = 0, tokenize = 'trigram case_sensitive 1');
   INSERT INTO words (words, rank) VALUES ('secure-delete', 1)`,
]

const SEQ_BITS = 32n
const EVENTS_IN_A_READ = 64
const MATCHES_IN_A_SESSION = 3

interface Row {
  key: number
  length: number
}

/** A folder as exactly one trigram, so that the index itself narrows a search to a project. */
function folderMark(cwd: string): string {
  const hash = createHash('sha256').update(cwd).digest()
  return String.fromCodePoint(...[0, 2, 4].map((at) => 0x2_0000 + (hash.readUInt16LE(at) >> 1)))
}

/** An FTS5 index of a store. Its long jobs are generators, which yield wherever the caller may commit and pause. */
export class TextIndex {
  readonly #database: Database
  readonly #store: SessionStore
  readonly #statements = new Map<string, Statement>()

  constructor(file: string, store: SessionStore) {
    this.#database = openDatabase(file, MIGRATIONS)
    this.#store = store
  }

  /** The changes to the store that are not indexed yet. */
  backlog(): StoreChange[] {
    const indexedUpTo = this.#sql('SELECT ifnull(max(stored_at), 0) FROM sessions').pluck().get() as number
    return this.#store.changes(indexedUpTo).filter(({ deleted }) => !deleted)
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
      this.#write(null, row, event, header.cwd)
    }
    this.#sql('UPDATE sessions SET stored_at = ? WHERE id = ?').run(storedAt, id)
  }

  /** The session must still be in the store, since FTS5 erases a row's words only when it is told them. */
  *remove(id: string): Generator<void> {
    const { cwd } = this.#store.header(id)!
    for (let row; (row = this.#row(id))?.length; yield) {
      this.#write('delete', row, this.#store.read(id, row.length - 1, row.length)[0]!, cwd)
    }
    this.#sql('DELETE FROM sessions WHERE id = ?').run(id)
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

  #write(command: 'delete' | null, { key }: Row, event: SessionEvent, cwd: string): void {
    const text = indexedText(event)
    const rowid = (BigInt(key) << SEQ_BITS) + BigInt(event.seq)
    const insert = this.#sql('INSERT INTO words (words, rowid, text, folder) VALUES (?, ?, ?, ?)')
    if (text) insert.run(command, rowid, text, folderMark(cwd))
    this.#sql('UPDATE sessions SET length = ? WHERE key = ?').run(command ? event.seq : event.seq + 1, key)
  }

  #row(id: string): Row | undefined {
    return this.#sql('SELECT key, length FROM sessions WHERE id = ?').get(id) as Row | undefined
  }

  #sql(source: string): Statement {
    if (!this.#statements.has(source)) this.#statements.set(source, this.#database.prepare(source))
    return this.#statements.get(source)!
  }
}
