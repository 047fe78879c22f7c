import { appendFileSync, closeSync, openSync, readSync, statSync, truncateSync } from 'node:fs'

const CHUNK_BYTES = 2 ** 20

/** A file of lines that only grows. A last line with no end was torn: readers ignore it, and a writer cuts it off. */
export class LineFile {
  readonly path: string
  /** Where each line starts, and where the next one will. */
  #offsets = [0]
  /** Changes when the file is replaced by another. */
  #inode?: number

  constructor(path: string) {
    this.path = path
  }

  get size(): number | undefined {
    return statSync(this.path, { throwIfNoEntry: false })?.size
  }

  /** The number of whole lines. It looks only at what is new, and no further than it must to find `enough`. */
  count(enough = Infinity): number {
    const { size = 0, ino } = statSync(this.path, { throwIfNoEntry: false }) ?? {}
    if (size < this.#offsets.at(-1)! || ino !== this.#inode) this.#offsets = [0]
    this.#inode = ino
    for (let start = this.#offsets.at(-1)!; start < size && this.#offsets.length <= enough; start += CHUNK_BYTES) {
      const chunk = this.#bytes(start, Math.min(size, start + CHUNK_BYTES))
      for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', end + 1))
        this.#offsets.push(start + end + 1)
    }
    return this.#offsets.length - 1
  }

  /** The lines from `from` up to but not including `to`. */
  read(from: number, to = Infinity): string[] {
    const end = Math.min(to, this.count(to))
    if (from >= end) return []
    const offsets = this.#offsets.slice(from, end + 1)
    const start = offsets[0]!
    const bytes = this.#bytes(start, offsets.at(-1)!)
    return offsets.slice(1).map((next, at) => bytes.toString('utf8', offsets[at]! - start, next - start))
  }

  /** Keeps the first `kept` lines and adds `text`, so that a write that failed half-way can be tried again. */
  append(kept: number, text: string): void {
    if (this.count() < kept) throw new Error('it has lost lines since it was opened')
    this.#offsets.length = kept + 1
    if (this.size !== this.#offsets[kept]) truncateSync(this.path, this.#offsets[kept])
    appendFileSync(this.path, text)
  }

  #bytes(start: number, end: number): Buffer {
    const descriptor = openSync(this.path, 'r')
    try {
      const bytes = Buffer.allocUnsafe(end - start)
      return bytes.subarray(0, readSync(descriptor, bytes, { position: start }))
    } finally {
      closeSync(descriptor)
    }
  }
}
