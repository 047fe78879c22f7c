import { deflateRawSync, inflateRawSync } from 'node:zlib'
import type { Database, Statement } from 'better-sqlite3'
import { damaged, openDatabase, scrub, statement } from '#capabilities/persistence/database'
import type { Version } from '../events.ts'
import type { Limits } from '../results.ts'
import { Packs, type Blob } from './packs.ts'
import { hashBytes, hashOf, MB } from './versions.ts'

export const MIGRATIONS = [
  `CREATE TABLE meta (key TEXT PRIMARY KEY, value);
   CREATE TABLE blobs (hash TEXT NOT NULL UNIQUE, packed INTEGER NOT NULL, data BLOB NOT NULL);
   CREATE TABLE borrowed (hash TEXT NOT NULL UNIQUE, size INTEGER NOT NULL);
   CREATE TABLE files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, version TEXT NOT NULL) WITHOUT ROWID;
   CREATE TABLE activity (pid INTEGER, start INTEGER, end INTEGER, path TEXT, version TEXT);
   CREATE INDEX activity_end ON activity (end);
   CREATE TABLE refs (session TEXT, hash TEXT, tree INTEGER, time INTEGER, PRIMARY KEY (session, hash)) WITHOUT ROWID`,
]
/** Below this, setting up the compressor costs more time than the space is worth. */
const PACK_FROM = 4096
/** What is copied from git's packs at a time, which a file tool may have to wait for. */
const COPY_FILES = 400
const COPY_BYTES = 2 * MB
export const DAY_MS = 86_400_000

type Listed = [path: string, version: Version]

/** A time in which a process ran commands or, with `path`, a version that it wrote itself. */
export interface Activity {
  pid: number
  start: number
  end: number | null
  path: string | null
  version: Version | null
}

export interface StoredBlob {
  hash: string
  packed: number
  data: Buffer
}

/** Nothing if the bytes are no longer those that were stored. */
export function unpack({ hash, packed, data }: StoredBlob): Buffer | undefined {
  try {
    const bytes = packed ? inflateRawSync(data) : data
    return hashBytes(bytes) === hash ? bytes : undefined
  } catch {
    return undefined
  }
}

/** One project's contents by hash, the last state of its files, and which sessions need what. Processes share it. */
export class Store {
  readonly #database: Database
  readonly #packs: Packs

  constructor(file: string) {
    this.#database = openDatabase(file, MIGRATIONS)
    this.#packs = new Packs(`${file}.git`)
  }

  #sql(text: string): Statement {
    return statement(this.#database, text)
  }

  together<T>(work: () => T): T {
    return this.#database.transaction(work).immediate()
  }

  meta(key: 'folder' | 'cleaned' | 'collected'): unknown {
    return this.#sql('SELECT value FROM meta WHERE key = ?').pluck().get(key)
  }

  setMeta(key: Parameters<Store['meta']>[0], value: string | number): void {
    this.#sql('REPLACE INTO meta VALUES (?, ?)').run(key, value)
  }

  /** Takes in what another store keeps for its sessions. */
  adopt(file: string): void {
    const other = new Store(file)
    while (other.copyBorrowed());
    other.close()
    this.#database.prepare('ATTACH ? AS other').run(file)
    try {
      this.#database.exec(
        'INSERT OR IGNORE INTO refs SELECT * FROM other.refs; INSERT OR IGNORE INTO blobs SELECT * FROM other.blobs',
      )
    } finally {
      this.#database.exec('DETACH other')
    }
  }

  /** Counts the files that git has as kept from now on, without reading them, and returns them. */
  borrow(...args: Parameters<Packs['hold']>): Map<string, Blob> {
    return this.together(() => {
      const blobs = this.#packs.hold(...args)
      for (const { hash, size } of blobs.values()) this.noteBorrowed(hash, size)
      return blobs
    })
  }

  noteBorrowed(hash: string, size: number): void {
    this.#sql('INSERT OR IGNORE INTO borrowed VALUES (?, ?)').run(hash, size)
  }

  /** Copies in some borrowed contents, from a given one on. With none left, it lets the packs go and returns false. */
  copyBorrowed(from = 0): boolean {
    if (!this.#packs.areHeld && !this.#sql('SELECT 1 FROM borrowed').get()) return false
    return this.together(() => {
      const next = this.#sql('SELECT * FROM borrowed WHERE rowid >= ? ORDER BY rowid LIMIT ?').all(
        from,
        COPY_FILES,
      ) as Blob[]
      let bytes = 0
      const hashes = next.filter(({ size }) => (bytes += size) - size < COPY_BYTES).map(({ hash }) => hash)
      if (hashes.length === 0) this.#packs.release()
      else for (const contents of this.#packs.read(hashes)) this.put(contents)
      for (const hash of hashes) this.#sql('DELETE FROM borrowed WHERE hash = ?').run(hash)
      // Has the scanners read again whatever a damaged pack did not give.
      if (!hashes.every((hash) => this.#holds(hash))) this.setMeta('collected', crypto.randomUUID())
      return hashes.length > 0
    })
  }

  #placeInLine(hash: string): number | undefined {
    return this.#sql('SELECT rowid FROM borrowed WHERE hash = ?').pluck().get(hash) as number | undefined
  }

  has(hash: string): boolean {
    return this.#placeInLine(hash) !== undefined || this.#holds(hash)
  }

  #holds(hash: string): boolean {
    return this.#sql('SELECT 1 FROM blobs WHERE hash = ?').get(hash) !== undefined
  }

  put(bytes: Uint8Array): string {
    const hash = hashBytes(bytes)
    if (this.#holds(hash)) return hash
    const packed = bytes.length >= PACK_FROM
    const data = packed ? deflateRawSync(bytes, { level: 1 }) : bytes
    this.#sql('INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)').run(hash, Number(packed), data)
    return hash
  }

  get(hash: string): Buffer | undefined {
    const place = this.#placeInLine(hash)
    if (place && !this.#holds(hash)) this.copyBorrowed(place)
    const row = this.#sql('SELECT * FROM blobs WHERE hash = ?').get(hash) as StoredBlob | undefined
    const bytes = row && unpack(row)
    if (row && !bytes) throw damaged(this.#database.name)
    return bytes
  }

  /** A tree is a list of chunks. They end where a hash says so, so two trees share all but those that differ. */
  putTree(files: Iterable<Listed>): string {
    const put = (value: unknown): string => this.put(Buffer.from(JSON.stringify(value)))
    const chunks: Listed[][] = [[]]
    for (const file of files) {
      chunks.at(-1)!.push(file)
      if (file[1].endsWith('00')) chunks.push([])
    }
    return this.together(() => put(chunks.map(put)))
  }

  #list<Item>(hash: string): Item[] {
    return JSON.parse(this.get(hash)?.toString() ?? '[]') as Item[]
  }

  tree(hash: string): Map<string, Version> {
    return new Map(this.#list<string>(hash).flatMap((chunk) => this.#list<Listed>(chunk)))
  }

  files(): [path: string, stamp: string, version: Version][] {
    return this.#sql('SELECT * FROM files').raw().all() as [string, string, Version][]
  }

  setFile(path: string, stamp: string, version: Version | undefined): void {
    if (version) this.#sql('REPLACE INTO files VALUES (?, ?, ?)').run(path, stamp, version)
    else this.#sql('DELETE FROM files WHERE path = ?').run(path)
  }

  setRunning(isRunning: boolean, time: number): void {
    this.#sql('UPDATE activity SET end = ? WHERE end IS NULL AND pid = ?').run(time, process.pid)
    if (isRunning) this.#sql('INSERT INTO activity (pid, start) VALUES (?, ?)').run(process.pid, time)
  }

  addWrite(path: string, version: Version | undefined): void {
    this.#sql('INSERT INTO activity VALUES (?, 0, ?, ?, ?)').run(process.pid, Date.now(), path, version)
  }

  othersSince(time: number): Activity[] {
    const query = this.#sql('SELECT * FROM activity WHERE (end IS NULL OR end >= ?) AND pid != ?')
    return query.all(time, process.pid) as Activity[]
  }

  keep(sessions: string[], hashes: string[], areTrees = false): void {
    const insert = this.#sql('REPLACE INTO refs VALUES (?, ?, ?, ?)')
    this.together(() => {
      for (const session of sessions) for (const hash of hashes) insert.run(session, hash, Number(areTrees), Date.now())
    })
  }

  share(from: string, to: string): void {
    this.#sql('REPLACE INTO refs SELECT ?, hash, tree, ? FROM refs WHERE session = ?').run(to, Date.now(), from)
  }

  /** Least recently used first. */
  sessions(): { session: string; used: number }[] {
    const query = this.#sql('SELECT session, max(time) AS used FROM refs GROUP BY session ORDER BY used')
    return query.all() as ReturnType<Store['sessions']>
  }

  bytes(): number {
    const query = 'SELECT page_count * page_size FROM pragma_page_count, pragma_page_size'
    return this.#sql(query).pluck().get() as number
  }

  /** Erases what only these sessions needed. With the last of them goes the copy of the project. */
  forget(sessions: string[]): void {
    const erased = this.together(() => {
      for (const session of sessions) this.#sql('DELETE FROM refs WHERE session = ?').run(session)
      const refs = this.#sql('SELECT DISTINCT hash, tree FROM refs').all() as { hash: string; tree: number }[]
      this.#sql('DELETE FROM activity WHERE coalesce(end, start) < ?').run(Date.now() - (refs.length > 0 ? DAY_MS : -1))
      if (refs.length === 0) this.#sql('DELETE FROM files').run()
      const chunks = new Set(refs.flatMap(({ hash, tree }) => (tree ? this.#list<string>(hash) : [])))
      const needed = new Set([...refs.map(({ hash }) => hash), ...chunks, ...this.files().map((row) => hashOf(row[2]))])
      for (const chunk of chunks) for (const [, version] of this.#list<Listed>(chunk)) needed.add(hashOf(version))
      const kept = this.#sql('SELECT hash FROM blobs UNION ALL SELECT hash FROM borrowed').pluck().all() as string[]
      const spare = kept.filter((hash) => !needed.has(hash))
      for (const table of ['blobs', 'borrowed'])
        for (const hash of spare) this.#sql(`DELETE FROM ${table} WHERE hash = ?`).run(hash)
      if (refs.length === 0) this.#packs.release()
      if (spare.length > 0) this.setMeta('collected', crypto.randomUUID())
      return spare.length
    })
    const free = 'SELECT freelist_count * 4 > page_count FROM pragma_freelist_count, pragma_page_count'
    if (this.#sql(free).pluck().get()) this.#database.exec('VACUUM')
    if (erased > 0) scrub(this.#database)
  }

  /** Drops sessions that are too old and then, while the store is too large, the older half. The newest stays. */
  cleanUp({ keepDays, maxStoreMb }: Limits): void {
    const oldest = (count: number): string[] => this.sessions().flatMap((row, at) => (at < count ? row.session : []))
    this.forget(oldest(this.sessions().filter(({ used }) => used < Date.now() - keepDays * DAY_MS).length))
    while (this.bytes() > maxStoreMb * MB && this.sessions().length > 1)
      this.forget(oldest(this.sessions().length >> 1))
    this.setMeta('cleaned', Date.now())
  }

  close(): void {
    this.#database.close()
  }
}
