import fs from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import { BridleError } from '#core/errors'

const { O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK, O_RDONLY } = fs.constants
/** From macOS's sys/fcntl.h: fails if any part of the path is a link. It excludes O_NOFOLLOW. */
const O_NOFOLLOW_ANY = 0x2000_0000
const NO_LINKS = process.platform === 'darwin' ? O_NOFOLLOW_ANY : O_NOFOLLOW
/** Up to this size, a read costs less than a trip to the thread pool. */
const CHUNK_BYTES = 512 * 1024

export const CAN_PIN = process.platform === 'linux'

const readAt = promisify(fs.read)

export const changedMeanwhile = (file: string): BridleError =>
  new BridleError('FILE_CHANGED', `${file} changed during this call, and was left as it is. Read it again.`)

/** A real folder, held so that a command cannot swap it for a link between the policy's check and our use. */
export class Folder implements Disposable {
  readonly #path: string
  readonly #fd?: number

  constructor(realPath: string) {
    this.#path = realPath
    if (!CAN_PIN) return
    this.#fd = fs.openSync(realPath, O_RDONLY | O_DIRECTORY)
    if (fs.readlinkSync(`/proc/self/fd/${this.#fd}`) === realPath) return
    fs.closeSync(this.#fd)
    throw changedMeanwhile(realPath)
  }

  /** Makes the folders that are missing, each inside a held parent. */
  static make(realPath: string): Folder {
    if (!fs.existsSync(realPath) && path.dirname(realPath) !== realPath) {
      using parent = Folder.make(path.dirname(realPath))
      fs.mkdirSync(parent.entry(path.basename(realPath)))
    }
    return new Folder(realPath)
  }

  /** On Linux this path goes through the descriptor, as `openat` would. */
  entry(name: string): string {
    return this.#fd === undefined ? path.join(this.#path, name) : `/proc/self/fd/${this.#fd}/${name}`
  }

  /** Opens a regular file, following no link and never waiting, as opening a FIFO would. */
  open(name: string, flags: number, mode?: number): OpenFile {
    const file = path.join(this.#path, name)
    const fd = fs.openSync(this.entry(name), flags | NO_LINKS | O_NONBLOCK, mode)
    try {
      const stats = fs.fstatSync(fd, { bigint: true })
      if (stats.isDirectory()) throw new BridleError('NOT_A_FILE', `${file} is a folder. List it with glob.`)
      if (!stats.isFile()) throw new BridleError('NOT_A_FILE', `${file} is a pipe or a device, not a regular file.`)
      // Windows has no flag against links, so the result is checked instead.
      if (process.platform === 'win32' && !isAt(file, stats)) throw changedMeanwhile(file)
      return { fd, stats, [Symbol.dispose]: () => fs.closeSync(fd) }
    } catch (error) {
      fs.closeSync(fd)
      throw error
    }
  }

  [Symbol.dispose](): void {
    if (this.#fd !== undefined) fs.closeSync(this.#fd)
  }
}

export interface OpenFile extends Disposable {
  fd: number
  stats: fs.BigIntStats
}

const isAt = (file: string, { ino }: fs.BigIntStats): boolean =>
  fs.realpathSync.native(file).toLowerCase() === file.toLowerCase() && fs.lstatSync(file, { bigint: true }).ino === ino

export async function* chunksOf({ fd, stats }: OpenFile): AsyncGenerator<Buffer> {
  const size = Number(stats.size)
  for (let at = 0; at < size;) {
    const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, size - at))
    const length =
      size <= CHUNK_BYTES
        ? fs.readSync(fd, chunk, 0, chunk.length, at)
        : (await readAt(fd, chunk, 0, chunk.length, at)).bytesRead
    if (length === 0) return
    at += length
    yield chunk.subarray(0, length)
  }
}
