import type { Salvage } from '#capabilities/persistence/repair'
import { MIGRATIONS, Store, unpack, type StoredBlob } from './store.ts'

/** The list of files is left behind: the next scan makes it again. */
export const salvageCheckpoints: Salvage = {
  format: MIGRATIONS.length,
  isSound: (database) => Iterator.from(database.prepare<[], StoredBlob>('SELECT * FROM blobs').iterate()).every(unpack),
  restore(file, rows) {
    const store = new Store(file)
    let saved = 0
    store.together(() => {
      for (const { rowid, values } of rows) {
        const [first, second, third] = values
        if (typeof first !== 'string') continue
        if (!rowid && values.length === 4) store.keep([first], [String(second)], third === 1)
        if (rowid && values.length === 2 && typeof second === 'number' && first !== 'cleaned')
          store.noteBorrowed(first, second)
        const bytes = Buffer.isBuffer(third) && unpack({ hash: first, packed: Number(second), data: third })
        if (bytes && store.put(bytes)) saved++
      }
    })
    store.close()
    return `File contents saved: ${saved}. A rewind names the files that it no longer has.`
  },
}
