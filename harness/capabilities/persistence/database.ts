import Sqlite, { type Database } from 'better-sqlite3'
import { BridleError, describeError } from '#core/errors'

export function storageError(file: string, cause: unknown): BridleError {
  if (cause instanceof BridleError) return cause
  return new BridleError('STORAGE_FAILED', `Cannot use ${file}: ${describeError(cause).message}.`, { cause })
}

/**
 * Opens a database that several processes share. `migrations[n]` takes format version n to n + 1, so their number is
 * the current version. A file from a newer Bridle is left untouched.
 */
export function openDatabase(file: string, migrations: string[]): Database {
  let database: Database | undefined
  try {
    const opened = (database = new Sqlite(file))
    const pending = (): string[] => {
      const version = opened.pragma('user_version', { simple: true }) as number
      if (version <= migrations.length) return migrations.slice(version)
      throw new BridleError(
        'NEWER_FORMAT',
        `${file} has format ${version}, which is newer than this Bridle. Update Bridle.`,
      )
    }
    if (pending().length > 0) {
      // Asked again under the write lock: another process may have got there first.
      opened
        .transaction(() => opened.exec([...pending(), `PRAGMA user_version = ${migrations.length}`].join(';')))
        .immediate()
    }
    // NORMAL survives any crash of the process. A power cut can lose the last commits, but not corrupt the file.
    opened.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL')
    return opened.exec('PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON')
  } catch (error) {
    database?.close()
    throw storageError(file, error)
  }
}

/** Deleted rows are zeroed, but the write-ahead log still has them until it is emptied. */
export function scrub(database: Database): void {
  database.pragma('wal_checkpoint(TRUNCATE)')
}
