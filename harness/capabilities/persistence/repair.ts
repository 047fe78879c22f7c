import { constants, copyFileSync, existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs'
import path from 'node:path'
import Sqlite, { type Database } from 'better-sqlite3'
import { BridleError, describeError } from '#core/errors'
import { assertNotEmptied, openDatabase, storageError } from './database.ts'
import { rawRows, type RawRow } from './pages.ts'

/** What the owner of a database knows about saving it. */
export interface Salvage {
  /** A file of a later one is left alone. */
  format: number
  /** SQLite checks a file's structure, but not what its rows hold. */
  isSound?(database: Database): boolean
  /** Makes a new database at `file`, and says what it saved. Whatever does not fit there goes in `folder`. */
  restore(file: string, rows: Iterable<RawRow>, folder: string): string
}

/** For a database that holds only what can be worked out again from the sessions. */
export const derived = (migrations: string[]): Salvage => ({
  format: migrations.length,
  restore(file) {
    openDatabase(file, migrations).close()
    return 'It is built again when it is next needed.'
  },
})

export function parsedOrNothing<T>(json: unknown): T | undefined {
  try {
    return typeof json === 'string' ? (JSON.parse(json) as T) : undefined
  } catch {
    return undefined
  }
}

function isDamaged(file: string, salvage: Salvage): boolean {
  let database: Database | undefined
  try {
    assertNotEmptied(file)
    database = new Sqlite(file, { readonly: true })
    const version = database.pragma('user_version', { simple: true }) as number
    if (version > salvage.format) return false
    if (database.pragma('integrity_check(1)', { simple: true }) !== 'ok') return true
    return version > 0 && salvage.isSound?.(database) === false
  } catch (error) {
    if (storageError(file, error).code === 'STORAGE_DAMAGED') return true
    throw error
  } finally {
    database?.close()
  }
}

/** Keeps other processes out, where the file is sound enough for any to get in. */
function claim(file: string): Database {
  const database = new Sqlite(file, { timeout: 0 })
  try {
    database.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE')
  } catch (error) {
    if (!describeError(error).code.startsWith('SQLITE_BUSY')) return database
    database.close()
    throw new BridleError('STORAGE_BUSY', `${file} is damaged, and in use. Close every Bridle, and try again.`)
  }
  return database
}

/** Puts what can be read of a damaged database in its place, once the file is safe in `folder`. Nothing for a sound one. */
export function repair(file: string, salvage: Salvage, folder: string): string | undefined {
  const [kept, draft] = [path.join(folder, path.basename(file)), `${file}.new`]
  const remove = (name: string, endings: string[]): void =>
    endings.forEach((ending) => rmSync(name + ending, { force: true }))
  try {
    if (!statSync(file, { throwIfNoEntry: false }) || !isDamaged(file, salvage)) return undefined
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    // Before the claim, which would write the log into the file.
    for (const ending of ['', '-wal']) {
      if (existsSync(file + ending)) copyFileSync(file + ending, kept + ending, constants.COPYFILE_FICLONE)
    }
    const claimed = claim(file)
    let saved: string
    try {
      remove(draft, ['', '-wal', '-shm', '-journal'])
      saved = salvage.restore(draft, rawRows(kept), folder)
    } finally {
      claimed.close()
    }
    remove(file, ['-wal', '-shm'])
    renameSync(draft, file)
    return `${file} was damaged, and is kept as ${kept}. ${saved}`
  } catch (error) {
    throw storageError(file, error)
  }
}
