import type { Database } from 'better-sqlite3'

/*
 * `secure_delete` is not enough to erase text: when SQLite moves rows between pages, as it does after a delete, it
 * leaves copies behind, and those outlive the row. So events are only ever appended or overwritten in place, which
 * moves nothing, and the far smaller table of sessions is written anew.
 */

/** Blanks a session's events and removes the session. Returns the bytes that the blanks still take. */
export function eraseSession(database: Database, id: string): number {
  const key = database.prepare('DELETE FROM sessions WHERE id = ? RETURNING key').pluck().get(id)
  database.prepare('DELETE FROM attachments WHERE session = ?').run(key)
  database.prepare(`UPDATE events SET json = format('%*s', octet_length(json), '') WHERE session = ?`).run(key)
  return database.prepare('SELECT total(octet_length(json)) FROM events WHERE session = ?').pluck().get(key) as number
}

/** Drops the stray copies of titles. */
export function rewriteSessions(database: Database): void {
  database.exec(`CREATE TABLE kept AS SELECT * FROM sessions;
                 DELETE FROM sessions;
                 INSERT INTO sessions SELECT * FROM kept;
                 DROP TABLE kept`)
}

/** Gives the blanks' space back once they are half the file, so that the cost stays in proportion to what was deleted. */
export function reclaimSpace(database: Database): void {
  const isDue =
    'SELECT 2 * total(bytes) > (SELECT page_count * page_size FROM pragma_page_count, pragma_page_size) FROM deletions'
  if (!database.prepare(isDue).pluck().get()) return
  database.exec(
    'DELETE FROM events WHERE session NOT IN (SELECT key FROM sessions); VACUUM; UPDATE deletions SET bytes = 0',
  )
}
