import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import Sqlite, { type Database } from 'better-sqlite3'
import type { SessionEvent, SessionHeader } from '#core/session/events'
import type { SessionQuery, SessionStore, StoreChange } from '#core/session/store'
import { summary, type SessionSummary } from '#core/session/summary'
import { storageError } from './database.ts'
import { assertKnownVersion, attachmentsIn, headerRow } from './jsonl-format.ts'
import { LineFile } from './line-file.ts'
import { WriterLock } from './writer-lock.ts'

/** What is kept beside a log. It outlives a deleted log, with only `storedAt` left in it. */
interface Note {
  storedAt?: number
  writer?: string
  /** True while the log has this many bytes. */
  summary?: SessionSummary
  bytes?: number
}

const linesOf = (rows: readonly object[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join('')

function writeWhole(file: string, text: string): void {
  writeFileSync(`${file}.new`, text, { mode: 0o600 })
  renameSync(`${file}.new`, file)
}

/** For what can be worked out again from the logs. */
function readIfSound<T>(file: string): T | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8')) as T
  } catch {
    return undefined
  }
}

/** Keeps each session in `sessions/ID.jsonl`: its header, and then one event a line. */
export class JsonlStore implements SessionStore {
  readonly #folder: string
  readonly #writers: WriterLock
  /** Empty: it is there for its file lock, under which processes write one at a time. */
  readonly #mutex: Database
  readonly #logs = new Map<string, LineFile>()

  constructor(home: string) {
    this.#folder = path.join(home, 'sessions')
    this.#writers = new WriterLock(path.join(home, 'writers'))
    this.#mutex = this.#guard(() => {
      mkdirSync(this.#folder, { recursive: true, mode: 0o700 })
      return new Sqlite(path.join(this.#folder, 'lock')).exec('PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF')
    })
  }

  create(header: SessionHeader, events: readonly SessionEvent[], summary: SessionSummary): void {
    this.#write(() => {
      const log = this.#log(header.id)
      if (log.size !== undefined) throw new Error(`it has a session ${header.id} already`)
      writeWhole(log.path, linesOf([headerRow(header), ...events]))
      this.#save(header.id, { writer: this.#writers.id, storedAt: this.#tick(), summary, bytes: log.size })
    })
  }

  append(id: string, events: readonly SessionEvent[], summary: SessionSummary): void {
    this.#write(() => {
      const log = this.#log(id)
      log.append(events[0] ? events[0].seq + 1 : log.count(), linesOf(events))
      this.#save(id, { writer: this.#writers.id, storedAt: this.#tick(), summary, bytes: log.size })
    })
  }

  header(id: string): SessionHeader | undefined {
    const [row] = this.#rows<SessionHeader & { type: string; format: string; version: number }>(id, 0, 1)
    if (!row) return undefined
    const { type: _type, format: _format, version, ...header } = row
    assertKnownVersion(version, this.#log(id).path)
    return { ...header, id }
  }

  summary(id: string): SessionSummary | undefined {
    const note = this.#note(id)
    if (note.bytes === this.#log(id).size) return note.summary
    const header = this.header(id)
    return header && this.read(id).reduce(summary.apply, summary.init(header))
  }

  read(id: string, from = 0, to = Infinity): SessionEvent[] {
    return this.#rows(id, from + 1, to + 1)
  }

  list({ cwd, parentId, archived, until = Infinity, limit }: SessionQuery = {}): SessionSummary[] {
    return this.#ids('.jsonl')
      .flatMap((id) => this.#listed(id) ?? [])
      .filter((each) => (cwd ?? each.cwd) === each.cwd && (archived ?? each.archived) === each.archived)
      .filter((each) => each.updatedAt <= until && (parentId === undefined || parentId === (each.parentId ?? null)))
      .sort((a, b) => b.updatedAt - a.updatedAt || b.createdAt - a.createdAt)
      .slice(0, limit)
  }

  changes(after: number): StoreChange[] {
    if (this.#clock() <= after) return []
    // Under the lock, or a write could land behind the scan with an earlier time than one ahead of it.
    return this.#write(() =>
      this.#ids('.json')
        .map((id) => ({ id, storedAt: this.#note(id).storedAt ?? 0, deleted: this.#log(id).size === undefined }))
        .filter(({ storedAt }) => storedAt > after)
        .sort((a, b) => a.storedAt - b.storedAt),
    )
  }

  move(id: string, cwd: string): void {
    this.#write(() => {
      const log = this.#log(id)
      const summary = { ...this.summary(id)!, cwd }
      writeWhole(log.path, linesOf([headerRow({ ...this.header(id)!, cwd })]) + log.read(1).join(''))
      this.#save(id, { writer: this.#writers.id, storedAt: this.#tick(), summary, bytes: log.size })
    })
  }

  delete(ids: string[]): string[] {
    const namedBy = (id: string): string[] => this.#log(id).read(1).flatMap(attachmentsIn)
    return this.#write(() => {
      const unused = new Set(ids.flatMap(namedBy))
      for (const id of ids) {
        rmSync(this.#log(id).path, { force: true })
        this.#logs.delete(id)
        this.#save(id, { storedAt: this.#tick() })
      }
      for (const id of unused.size > 0 ? this.#ids('.jsonl') : []) for (const hash of namedBy(id)) unused.delete(hash)
      return [...unused]
    })
  }

  acquire(id: string): boolean {
    return this.#write(() => {
      const { writer, ...note } = this.#note(id)
      const isTaken = writer && writer !== this.#writers.id && this.#writers.isAlive(writer)
      if (isTaken || this.#log(id).size === undefined) return false
      this.#save(id, { ...note, writer: this.#writers.id })
      return true
    })
  }

  release(id: string): void {
    this.#write(() => {
      const { writer, ...note } = this.#note(id)
      if (writer === this.#writers.id) this.#save(id, note)
    })
  }

  close(): void {
    this.#mutex.close()
    this.#writers.close()
  }

  /** One damaged log must not hide the others. Opening it says what is wrong. */
  #listed(id: string): SessionSummary | undefined {
    try {
      return this.summary(id)
    } catch {
      return this.#note(id).summary
    }
  }

  #rows<T>(id: string, from: number, to: number): T[] {
    const log = this.#log(id)
    return this.#guard(() => log.read(from, to)).map((line, at) => {
      try {
        return JSON.parse(line.trim()) as T
      } catch {
        throw storageError(
          log.path,
          `line ${from + at + 1} is damaged. \`bridle sessions import\` makes a session of the rest`,
        )
      }
    })
  }

  /** Ids come from clients, so one never leads out of the folder. */
  #path(id: string, ending: string): string {
    return path.join(this.#folder, id.replaceAll(/[^\w-]/g, '%') + ending)
  }

  #log(id: string): LineFile {
    if (!this.#logs.has(id)) this.#logs.set(id, new LineFile(this.#path(id, '.jsonl')))
    return this.#logs.get(id)!
  }

  #ids(ending: string): string[] {
    return readdirSync(this.#folder).flatMap((name) => (name.endsWith(ending) ? name.slice(0, -ending.length) : []))
  }

  #note(id: string): Note {
    return readIfSound(this.#path(id, '.json')) ?? {}
  }

  #save(id: string, note: Note): void {
    writeWhole(this.#path(id, '.json'), JSON.stringify(note))
  }

  /** The time of the last write. */
  #clock(): number {
    return readIfSound(path.join(this.#folder, 'clock')) ?? 0
  }

  #tick(): number {
    const time = Math.max(Date.now() * 1000, this.#clock() + 1)
    const file = path.join(this.#folder, 'clock')
    // In place, as its length never changes: replacing a file makes some file systems flush it.
    writeFileSync(file, String(time), { flag: existsSync(file) ? 'r+' : 'w' })
    return time
  }

  #write<T>(work: () => T): T {
    return this.#guard(() => this.#mutex.transaction(work).exclusive())
  }

  #guard<T>(work: () => T): T {
    try {
      return work()
    } catch (error) {
      throw storageError(this.#folder, error)
    }
  }
}
