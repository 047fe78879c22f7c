import { appendFile, mkdir, readdir, rm, stat, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { assertWithin } from './limits.ts'

const STALE_MS = 24 * 3600_000

/** A log that arrives in pieces. It is kept in Bridle's home, where no agent can read it, until it is disposed of. */
export class Upload {
  readonly file: string
  #bytes = 0

  private constructor(file: string) {
    this.file = file
  }

  /** Also clears away what a killed process left. */
  static async start(home: string): Promise<Upload> {
    const folder = path.join(home, 'uploads')
    await mkdir(folder, { recursive: true, mode: 0o700 })
    for (const old of (await readdir(folder)).map((name) => path.join(folder, name))) {
      const stats = await stat(old).catch(() => undefined)
      if (stats && Date.now() - stats.mtimeMs > STALE_MS) await rm(old, { force: true })
    }
    const upload = new Upload(path.join(folder, crypto.randomUUID()))
    await writeFile(upload.file, '')
    return upload
  }

  async add(bytes: Uint8Array): Promise<void> {
    assertWithin('bytes', (this.#bytes += bytes.length))
    await appendFile(this.file, bytes)
  }

  [Symbol.asyncDispose](): Promise<void> {
    return rm(this.file, { force: true })
  }
}
