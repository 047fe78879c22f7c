import { setImmediate } from 'node:timers/promises'
import type { Database } from 'better-sqlite3'
import { guarded, openDatabase, scrub } from '#capabilities/persistence/database'
import type { SessionEvent, SessionHeader } from '#core/session/events'
import type { SessionStore } from '#core/session/store'
import type { Breathe } from '../miners/miner.ts'
import { digestOf, type Digest, type Reading } from '../mining/digest.ts'

/** When `Digest` changes, add a migration that deletes every row. */
export const MIGRATIONS = [
  `CREATE TABLE digests (id TEXT PRIMARY KEY, stored_at INTEGER NOT NULL, json TEXT NOT NULL) STRICT;
   CREATE INDEX digests_by_write ON digests (id, stored_at)`,
]
const EVENTS_IN_A_READ = 64
const SLICE_MS = 8

export function breather(): Breathe {
  let due = performance.now() + SLICE_MS
  return () =>
    performance.now() < due ? undefined : setImmediate().then(() => void (due = performance.now() + SLICE_MS))
}

/** Keeps a digest of each session, so that a log is read again only when it has grown. */
export class Digests {
  readonly #file: string
  readonly #store: SessionStore
  #opened?: Database

  constructor(file: string, store: SessionStore) {
    this.#file = file
    this.#store = store
  }

  /** Those in which the model answered, oldest first. */
  async of(project: string, how: Pick<Reading, 'mask' | 'dialect'>, breathe: Breathe): Promise<Digest[]> {
    const database = this.#database()
    const changes = this.#store.changes(0)
    // Deleted while this plugin was off.
    this.forget(changes.flatMap(({ id, deleted }) => (deleted ? id : [])))
    const storedAt = new Map(changes.map((change) => [change.id, change.storedAt]))
    await breathe()
    const headers = new Map<string, SessionHeader>(
      this.#store.list({ cwd: project }).map((header) => [header.id, header]),
    )
    const rootOf = (id: string): string => {
      const { parentId = '' } = headers.get(id)!
      return headers.has(parentId) ? rootOf(parentId) : id
    }
    const select = database.prepare('SELECT json FROM digests WHERE id = ? AND stored_at = ?').pluck()
    const insert = database.prepare('INSERT OR REPLACE INTO digests VALUES (?, ?, ?)')
    const digests: Digest[] = []
    for (const [id, header] of headers) {
      await breathe()
      const version = storedAt.get(id) ?? 0
      let json = guarded(database, () => select.get(id, version)) as string | undefined
      if (!json) {
        json = JSON.stringify(await digestOf(() => this.#events(id, breathe), { ...how, header, root: rootOf(id) }))
        if (!this.#store.header(id)) continue
        guarded(database, () => insert.run(id, version, json))
      }
      const digest = guarded(database, () => JSON.parse(json) as Digest)
      if (digest.steps > 0) digests.push(digest)
    }
    // An import of a session that is already here is not another session.
    const twins = Map.groupBy(digests, ({ startedAt, steps, calls }) => `${startedAt} ${steps} ${calls[0]?.mark}`)
    const distinct = [...twins.values()].flatMap((same) =>
      same.every(({ isImported }) => isImported) ? same[0]! : same.filter(({ isImported }) => !isImported),
    )
    return distinct.sort((a, b) => a.startedAt - b.startedAt)
  }

  forget(ids: string[]): void {
    const database = this.#database()
    guarded(database, () => {
      const erase = database.prepare('DELETE FROM digests WHERE id IN (SELECT value FROM json_each(?))')
      if (erase.run(JSON.stringify(ids)).changes > 0) scrub(database)
    })
  }

  close(): void {
    this.#opened?.close()
  }

  #database(): Database {
    return (this.#opened ??= openDatabase(this.#file, MIGRATIONS))
  }

  async *#events(id: string, breathe: Breathe): AsyncIterable<SessionEvent[]> {
    for (
      let from = 0, events;
      (events = this.#store.read(id, from, from + EVENTS_IN_A_READ)).length > 0;
      from += events.length
    ) {
      yield events
      await breathe()
    }
  }
}
