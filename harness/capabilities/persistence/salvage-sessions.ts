import { appendFileSync } from 'node:fs'
import path from 'node:path'
import Sqlite from 'better-sqlite3'
import type { SessionEvent, SessionHeader } from '#core/session/events'
import { summary, type SessionSummary } from '#core/session/summary'
import { headerRow } from './jsonl-format.ts'
import { parsedOrNothing, type Salvage } from './repair.ts'
import { MIGRATIONS, SqliteStore } from './sqlite-store.ts'

/** The events before the first gap, which are a valid log, as after a crash. */
function unbroken(header: SessionHeader, events: SessionEvent[]): [SessionEvent[], SessionSummary] {
  let [length, folded] = [0, summary.init(header)]
  try {
    for (; events[length]?.seq === length; length++) folded = summary.apply(folded, events[length]!)
  } catch {
    // Still JSON, but no longer the event that it was.
  }
  return [events.slice(0, length), folded]
}

export const salvageSessions: Salvage = {
  format: MIGRATIONS.length,
  isSound: (database) =>
    !database
      .prepare(
        `SELECT 1 FROM sessions WHERE NOT json_valid(header) OR NOT json_valid(summary)
         OR EXISTS (SELECT 1 FROM events WHERE session = key AND NOT json_valid(json))`,
      )
      .get(),

  restore(file, rows, folder) {
    using opened = new DisposableStack()
    // A temporary file, since the events need sorting and may not fit in memory.
    const found = opened.adopt(new Sqlite(''), (database) => database.close())
    found.exec('CREATE TABLE events (session, seq, json, PRIMARY KEY (session, seq)); BEGIN')
    const add = found.prepare('INSERT OR IGNORE INTO events VALUES (?, ?, ?)')
    const known = new Map<unknown, { header?: SessionHeader; length?: number }>()
    for (const { rowid, values } of rows) {
      if (!rowid) continue
      if (values.length === 9) {
        const length = parsedOrNothing<SessionSummary>(values[8])?.length
        known.set(rowid, { header: parsedOrNothing(values[7]), length })
      } else if (values.length === 3 && parsedOrNothing<SessionEvent>(values[2])?.seq === values[1]) {
        add.run(values)
        if (!known.has(values[0])) known.set(values[0], {})
      }
    }

    const store = opened.adopt(new SqliteStore(path.dirname(file), file), (made) => made.close())
    const read = found.prepare<[unknown], string>('SELECT json FROM events WHERE session = ? ORDER BY seq').pluck()
    const notes: string[] = []
    for (const [key, { header, length = 0 }] of known) {
      const lines = read.all(key)
      const events = lines.map((line) => JSON.parse(line) as SessionEvent)
      const isNamed = header?.id && header.cwd && !store.header(header.id)
      if (isNamed) {
        const [start, folded] = unbroken(header, events)
        store.create(header, start, folded)
        if (start.length >= Math.max(length, events.length)) continue
        notes.push(`Session ${header.id} has its first ${start.length} events.`)
        if (start.length === events.length) continue
      }
      const blank = { id: crypto.randomUUID(), cwd: '', preset: 'standard', createdAt: events[0]?.time ?? 0 }
      const named = isNamed ? header : blank
      const rest = path.join(folder, `${named.id}.jsonl`)
      for (const line of [JSON.stringify(headerRow(named)), ...lines]) appendFileSync(rest, `${line}\n`)
      const whose = isNamed ? 'For all of it that can be read' : 'For a session whose name and folder are lost'
      notes.push(`${whose}: bridle sessions import ${rest}${isNamed ? '' : ' --cwd FOLDER'}`)
    }
    return [`Sessions saved: ${store.list().length}.`, ...notes].join('\n  ')
  },
}
