import { createWriteStream, mkdirSync, type WriteStream } from 'node:fs'
import path from 'node:path'

const MAX_BYTES = 256 * 2 ** 20
const MAX_QUEUED_BYTES = 32 * 2 ** 20

/** A job's output on disk, once there is more of it than its owner is shown at a time. */
export class OutputFile {
  readonly #folder: () => string
  readonly #threshold: number
  #head = ''
  #file?: WriteStream
  #isWhole = true

  constructor(folder: () => string, threshold: number) {
    this.#folder = folder
    this.#threshold = threshold
  }

  /** A sentence on where the output is, or nothing if it is not on disk. */
  get locator(): string {
    if (!this.#file) return ''
    return `${this.#isWhole ? 'All' : 'The start'} of the output is in ${String(this.#file.path)}.`
  }

  /** A full or slow disk must not fail or hold up the job, so the file just ends there. */
  write(text: string): void {
    if (!this.#isWhole) return
    if (this.#file) {
      this.#file.write(text)
      this.#isWhole = this.#file.bytesWritten < MAX_BYTES && this.#file.writableLength < MAX_QUEUED_BYTES
    } else if ((this.#head += text).length > this.#threshold) this.#open()
  }

  async close(): Promise<void> {
    if (this.#file) await new Promise((closed) => this.#file!.end(closed))
  }

  #open(): void {
    const giveUp = (): void => void (this.#isWhole = false)
    try {
      const folder = this.#folder()
      mkdirSync(folder, { recursive: true, mode: 0o700 })
      const file = path.join(folder, `job-${crypto.randomUUID().slice(0, 8)}.log`)
      this.#file = createWriteStream(file, { flags: 'wx', mode: 0o600 }).on('error', giveUp)
      this.#file.write(this.#head)
    } catch {
      giveUp()
    }
    this.#head = ''
  }
}
