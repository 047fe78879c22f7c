import { createReadStream, statSync } from 'node:fs'
import { glob, open } from 'node:fs/promises'
import path from 'node:path'
import { pipeline, type Readable } from 'node:stream'
import { createZstdDecompress } from 'node:zlib'
import { openPromise, type Entry, type ZipFile } from 'yauzl'
import { BridleError } from '#core/errors'
import { assertWithin } from '../limits.ts'

/** A file on disk or in a ZIP archive. It can be read more than once. */
export interface LogFile {
  name: string
  /** In bytes, as it is stored on disk or once it is taken out of its archive. */
  size: number
  open(): Promise<Readable>
  /** The files that match a glob, from this file's folder. Other agents keep subagents and images beside a log. */
  near(pattern: string): Promise<LogFile[]>
}

const [ZSTD, ZIP] = ['28b52ffd', '504b0304']

async function magicOf(file: string): Promise<string> {
  await using handle = await open(file)
  return (await handle.read(Buffer.alloc(4), 0, 4, 0)).buffer.toString('hex')
}

function onDisk(file: string, name = path.basename(file)): LogFile {
  return {
    name,
    size: statSync(file).size,
    open: async () =>
      (await magicOf(file)) === ZSTD
        ? pipeline(createReadStream(file), createZstdDecompress(), () => {})
        : createReadStream(file),
    async near(pattern) {
      const found = await Array.fromAsync(glob(pattern, { cwd: path.dirname(file), withFileTypes: true }))
      return found.filter((entry) => entry.isFile()).map((entry) => onDisk(path.join(entry.parentPath, entry.name)))
    },
  }
}

async function inArchive(zip: ZipFile): Promise<LogFile> {
  assertWithin('files in an archive', zip.entryCount)
  const entries = await Array.fromAsync(zip.eachEntry())
  const fileOf = (entry: Entry): LogFile => ({
    name: entry.fileName,
    size: entry.uncompressedSize,
    open: () => zip.openReadStreamPromise(entry),
    near: async (pattern) => entries.filter(({ fileName }) => path.posix.matchesGlob(fileName, pattern)).map(fileOf),
  })
  const [root, ...others] = entries.filter(({ fileName }) => /^[^/]+\.jsonl$/i.test(fileName))
  if (root && others.length === 0) return fileOf(root)
  throw new BridleError('UNKNOWN_FORMAT', 'A ZIP archive must have exactly one .jsonl file at its top level.')
}

/** Opens a log that is plain, compressed with Zstandard, or in a ZIP archive. */
export async function openLogFile(file: string, name?: string): Promise<LogFile & Disposable> {
  if ((await magicOf(file)) !== ZIP) return { ...onDisk(file, name), [Symbol.dispose]() {} }
  const zip = await openPromise(file, { autoClose: false })
  try {
    return { ...(await inArchive(zip)), [Symbol.dispose]: () => zip.close() }
  } catch (error) {
    zip.close()
    throw error
  }
}
