import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs'

/*
 * Reads rows straight from a database's pages, as https://sqlite.org/fileformat2.html lays them out. SQLite itself gives
 * up on all that lies behind a damaged header or branch, and its recovery extension is not in our build.
 */

/** SQLite's default, which Bridle never changes. The header that states it may be gone. */
const PAGE = 4096
const [WAL_HEADER, FRAME_HEADER] = [32, 24]
const [INDEX_BRANCH, INDEX_LEAF, TABLE_LEAF] = [2, 10, 13]

export interface RawRow {
  /** Absent in an index, and in a table without row ids. */
  rowid?: number
  values: (string | number | Buffer | null)[]
}

/** Pages count from 1. Throws for one that is not there. */
type ReadPage = (number: number) => Buffer

function readAt(fd: number, at: number, length: number): Buffer {
  const bytes = Buffer.alloc(length)
  readSync(fd, bytes, 0, length, at)
  return bytes
}

/** Where the last committed copy of each page lies in a write-ahead log. */
function walPages(fd: number): Map<number, number> {
  const salt = readAt(fd, 16, 8)
  const committed = new Map<number, number>()
  const pending: [number, number][] = []
  for (let at = WAL_HEADER; at + FRAME_HEADER + PAGE <= fstatSync(fd).size; at += FRAME_HEADER + PAGE) {
    const frame = readAt(fd, at, FRAME_HEADER)
    if (!frame.subarray(8, 16).equals(salt)) break
    pending.push([frame.readUInt32BE(0), at + FRAME_HEADER])
    if (frame.readUInt32BE(4) > 0) for (const [page, place] of pending.splice(0)) committed.set(page, place)
  }
  return committed
}

function varint(bytes: Buffer, cursor: { at: number }): number {
  for (let value = 0; ;) {
    const byte = bytes.readUInt8(cursor.at++)
    value = value * 128 + (byte & 127)
    if (byte < 128) return value
  }
}

function decode(record: Buffer): RawRow['values'] {
  const cursor = { at: 0 }
  const values: RawRow['values'] = []
  const end = varint(record, cursor)
  for (let at = end; cursor.at < end;) {
    const type = varint(record, cursor)
    const size = type >= 12 ? Math.floor((type - 12) / 2) : ([0, 1, 2, 3, 4, 6, 8, 8][type] ?? 0)
    const bytes = record.subarray(at, (at += size))
    if (type >= 12) values.push(type % 2 ? bytes.toString() : bytes)
    else if (size === 8) values.push(type === 7 ? bytes.readDoubleBE() : Number(bytes.readBigInt64BE()))
    else values.push(size > 0 ? bytes.readIntBE(0, size) : type === 0 ? null : type - 8)
  }
  return values
}

function readCell(page: Buffer, kind: number, start: number, read: ReadPage): RawRow {
  const cursor = { at: start + (kind === INDEX_BRANCH ? 4 : 0) }
  const size = varint(page, cursor)
  const rowid = kind === TABLE_LEAF ? varint(page, cursor) : undefined
  const most = kind === TABLE_LEAF ? PAGE - 35 : Math.floor(((PAGE - 12) * 64) / 255) - 23
  const least = Math.floor(((PAGE - 12) * 32) / 255) - 23
  const spill = least + ((size - least) % (PAGE - 4))
  const local = size <= most ? size : spill <= most ? spill : least
  const parts = [page.subarray(cursor.at, cursor.at + local)]
  const seen = new Set<number>()
  for (let left = size - local, link = page.subarray(cursor.at + local); left > 0; left -= PAGE - 4) {
    const next = link.readUInt32BE(0)
    if (seen.size === seen.add(next).size) throw new RangeError('The chain of pages is a loop.')
    link = read(next)
    parts.push(link.subarray(4))
  }
  return { rowid, values: decode(Buffer.concat(parts, size)) }
}

/** Every row that still decodes, of every table and index, in no order. */
export function* rawRows(file: string): Generator<RawRow> {
  using files = new DisposableStack()
  const open = (name: string): number => files.adopt(openSync(name, 'r'), closeSync)
  const main = open(file)
  const wal = existsSync(`${file}-wal`) ? open(`${file}-wal`) : undefined
  const newer = wal === undefined ? new Map<number, number>() : walPages(wal)
  const count = Math.ceil(fstatSync(main).size / PAGE)
  const read: ReadPage = (number) => {
    if (newer.has(number)) return readAt(wal!, newer.get(number)!, PAGE)
    if (number < 1 || number > count) throw new RangeError('There is no such page.')
    return readAt(main, (number - 1) * PAGE, PAGE)
  }
  // Page 1 has only the schema.
  for (const number of new Set([...Array.from({ length: count - 1 }, (_, at) => at + 2), ...newer.keys()])) {
    const page = read(number)
    const kind = page[0]!
    if (![INDEX_BRANCH, INDEX_LEAF, TABLE_LEAF].includes(kind)) continue
    for (let cell = 0; cell < Math.min(page.readUInt16BE(3), PAGE / 4); cell++) {
      try {
        yield readCell(page, kind, page.readUInt16BE((kind === INDEX_BRANCH ? 12 : 8) + 2 * cell), read)
      } catch {
        // Its neighbours may be sound.
      }
    }
  }
}
