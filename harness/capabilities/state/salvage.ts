import { openDatabase } from '#capabilities/persistence/database'
import { parsedOrNothing, type Salvage } from '#capabilities/persistence/repair'
import { MIGRATIONS } from './state.plugin.ts'

export const salvageState: Salvage = {
  format: MIGRATIONS.length,
  isSound: (database) => !database.prepare('SELECT 1 FROM state WHERE NOT json_valid(json)').get(),
  restore(file, rows) {
    const database = openDatabase(file, MIGRATIONS)
    const insert = database.prepare('INSERT OR IGNORE INTO state (rowid, key, json) VALUES (?, ?, ?)')
    let saved = 0
    for (const { rowid, values } of rows) {
      const [key, json] = values
      if (rowid && typeof key === 'string' && parsedOrNothing(json) !== undefined)
        saved += insert.run(rowid, key, json).changes
    }
    database.close()
    return `Entries saved: ${saved}. Check your projects, rules and drafts.`
  },
}
