import path from 'node:path'
import type { Database } from 'better-sqlite3'
import { guarded, openDatabase, scrub, statement } from '#capabilities/persistence/database'
import { definePlugin } from '#core/kernel/plugin'
import type { State } from './state.ts'

export const MIGRATIONS = ['CREATE TABLE state (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT']

export default definePlugin({
  inject: ['kernel'],
  apply(ctx) {
    const file = path.join(ctx.kernel.home, 'state.db')
    let opened: Database | undefined
    function run<T>(work: (database: Database) => T): T {
      const database = (opened ??= openDatabase(file, MIGRATIONS))
      return guarded(database, () => work(database))
    }
    const state: State = {
      get: (key) =>
        run((database) => {
          const json = statement(database, 'SELECT json FROM state WHERE key = ?').pluck().get(key) as
            string | undefined
          return json === undefined ? undefined : (JSON.parse(json) as unknown)
        }),
      set: (key, value) =>
        run((database) => {
          const upsert = 'INSERT INTO state VALUES (?, ?) ON CONFLICT DO UPDATE SET json = excluded.json'
          if (value === undefined) statement(database, 'DELETE FROM state WHERE key = ?').run(key)
          else statement(database, upsert).run(key, JSON.stringify(value))
        }),
      entries: (prefix) =>
        run((database) => {
          const query = 'SELECT * FROM state WHERE key >= @prefix AND key < @prefix || char(0x10ffff) ORDER BY rowid'
          const rows = statement(database, query).all({ prefix }) as { key: string; json: string }[]
          return rows.map(({ key, json }) => [key.slice(prefix.length), JSON.parse(json) as unknown])
        }),
    }
    // Drafts and the like are kept under keys that name their session.
    ctx.on('session/deleted', (ids) =>
      run((database) => {
        for (const id of ids) statement(database, 'DELETE FROM state WHERE instr(key, ?)').run(id)
        scrub(database.exec('VACUUM'))
      }),
    )
    ctx.effect(function* () {
      yield () => opened?.close()
      yield ctx.provide('state', state)
    })
  },
})
