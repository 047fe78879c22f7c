import { statSync } from 'node:fs'
import Sqlite, { type Database, type Statement } from 'better-sqlite3'
import { BridleError, describeError } from '#core/errors'

const BUSY_MS = 5000
const broken = new WeakSet<Database>()
const prepared = new WeakMap<Database, Map<string, Statement>>()

export const damaged = (file: string): BridleError =>
  new BridleError(
    'STORAGE_DAMAGED',
    `${file} is damaged. Close Bridle and run \`bridle repair\`, which saves what can be read and keeps the file.`,
  )

const ADVICE: [causes: RegExp, code: string, advice: string][] = [
  [/SQLITE_FULL|SQLITE_IOERR_SHMSIZE|ENOSPC|EDQUOT/, 'DISK_FULL', 'The disk is full. Free some space, and try again.'],
  [
    /SQLITE_READONLY|SQLITE_CANTOPEN|EROFS|EACCES/,
    'STORAGE_READ_ONLY',
    'Make it and its folder writable, or set BRIDLE_HOME to another folder.',
  ],
  [/SQLITE_BUSY/, 'STORAGE_BUSY', 'Another program is holding it. Try again.'],
]

export function storageError(file: string, cause: unknown): BridleError {
  if (cause instanceof BridleError) return cause
  const { code, message } = describeError(cause)
  if (/SQLITE_CORRUPT|SQLITE_NOTADB/.test(code) || /^(malformed JSON|unsupported file format)/.test(message))
    return damaged(file)
  const [, known = 'STORAGE_FAILED', advice = ''] = ADVICE.find(([causes]) => causes.test(code)) ?? []
  return new BridleError(known, `Cannot use ${file}: ${message}. ${advice}`.trim(), { cause })
}

/** Gives a failure its advice. Once a file is seen to be damaged, this connection writes no more to it. */
export function guarded<T>(database: Database, work: () => T): T {
  try {
    return work()
  } catch (cause) {
    const isBroken =
      cause instanceof SyntaxError || (broken.has(database) && describeError(cause).code === 'SQLITE_READONLY')
    const error = isBroken ? damaged(database.name) : storageError(database.name, cause)
    if (error.message === damaged(database.name).message) broken.add(database.exec('PRAGMA query_only = ON'))
    throw error
  }
}

/** SQLite takes an empty file for a new database, and deletes the log beside it, which may be all that is left. */
export function assertNotEmptied(file: string): void {
  const sizeOf = (name: string): number => statSync(name, { throwIfNoEntry: false })?.size ?? 0
  if (sizeOf(`${file}-wal`) > 0 && statSync(file, { throwIfNoEntry: false })?.size === 0) throw damaged(file)
}

/** SQLite does not wait for this lock as it does for others, and processes that start together all want it. */
function enterWal(database: Database): void {
  for (const end = Date.now() + BUSY_MS; ; Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5)) {
    try {
      return void database.exec('PRAGMA journal_mode = WAL')
    } catch (error) {
      if (!describeError(error).code.startsWith('SQLITE_BUSY') || Date.now() > end) throw error
    }
  }
}

/**
 * Opens a database that several processes share. `migrations[n]` takes format version n to n + 1, so their number is
 * the current version. A file from a newer Bridle is left untouched.
 */
export function openDatabase(file: string, migrations: string[]): Database {
  let database: Database | undefined
  try {
    assertNotEmptied(file)
    const opened = (database = new Sqlite(file, { timeout: BUSY_MS }))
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
    enterWal(opened)
    // NORMAL survives any crash of the process. A power cut can lose the last commits, but not corrupt the file.
    opened.exec('PRAGMA synchronous = NORMAL')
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

/** Prepares each text once for a connection: that costs more than running most of them. */
export function statement(database: Database, sql: string): Statement {
  const known = prepared.get(database) ?? prepared.set(database, new Map()).get(database)!
  return known.get(sql) ?? known.set(sql, database.prepare(sql)).get(sql)!
}
