import { existsSync, mkdirSync, rmSync } from 'node:fs'
import path from 'node:path'
import Sqlite, { type Database } from 'better-sqlite3'
import { describeError } from '#core/errors'

/** Holds `file` until the result is closed or the process ends. Throws `SQLITE_BUSY` if another holds it. */
export function lock(file: string, waitMs = 0): Database {
  const database = new Sqlite(file, { timeout: waitMs })
  try {
    return database.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
  } catch (error) {
    database.close()
    throw error
  }
}

/**
 * Shows that a writer is alive, by a file lock that the system drops when the process dies, however it dies. A process
 * id would not do, since ids are reused. Node has no file locks; SQLite has them on every system.
 */
export class WriterLock {
  readonly #folder: string
  #held?: { id: string; database: Database }

  constructor(folder: string) {
    this.#folder = folder
  }

  /** This process's name as a writer. The lock is taken on first use. */
  get id(): string {
    if (!this.#held) {
      const id = crypto.randomUUID()
      mkdirSync(this.#folder, { recursive: true })
      this.#held = { id, database: lock(path.join(this.#folder, id)) }
    }
    return this.#held.id
  }

  isAlive(id: string): boolean {
    const file = path.join(this.#folder, id)
    if (!existsSync(file)) return false
    try {
      lock(file).close()
    } catch (error) {
      if (describeError(error).code === 'SQLITE_BUSY') return true
      throw error
    }
    rmSync(file, { force: true })
    return false
  }

  close(): void {
    if (!this.#held) return
    this.#held.database.close()
    rmSync(path.join(this.#folder, this.#held.id), { force: true })
  }
}
