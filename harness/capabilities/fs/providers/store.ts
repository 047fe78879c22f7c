import fs from 'node:fs'
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises'
import path from 'node:path'
import { promisify } from 'node:util'
import { BridleError, describeError } from '#core/errors'
import { CAN_PIN, changedMeanwhile, Folder, type OpenFile } from './open.ts'

const { O_CREAT, O_EXCL, O_RDWR, O_WRONLY } = fs.constants
const CREATE = O_WRONLY | O_CREAT | O_EXCL
/** The folder is closed to us, the owner cannot be kept, or the file is a mount point. */
const CANNOT_RENAME = ['EACCES', 'EPERM', 'EINVAL', 'EBUSY', 'EROFS']

const DRAFT_NOTE = '.draft'

const writeAt = promisify(fs.write)
const flush = promisify(fs.fdatasync)

async function writeAll(fd: number, bytes: Buffer, from = 0, to = bytes.length): Promise<void> {
  for (let at = from; at < to;) at += (await writeAt(fd, bytes, at, to - at, at)).bytesWritten
}

export async function createFile(file: string, bytes: Buffer): Promise<void> {
  using folder = Folder.make(path.dirname(file))
  using created = folder.open(path.basename(file), CREATE, 0o666)
  try {
    await writeAll(created.fd, bytes)
  } catch (error) {
    fs.rmSync(folder.entry(path.basename(file)), { force: true })
    throw error
  }
}

export interface Replacement {
  file: string
  folder: Folder
  current: OpenFile
  before: Buffer
  after: Buffer
}

function assertUntouched({ file, folder, current: { stats } }: Replacement): void {
  const now = fs.lstatSync(folder.entry(path.basename(file)), { bigint: true, throwIfNoEntry: false })
  if (now?.ino !== stats.ino || now.size !== stats.size || now.mtimeNs !== stats.mtimeNs) throw changedMeanwhile(file)
}

async function replaceByRename(replacement: Replacement, journal: string): Promise<void> {
  const { file, folder, current, after } = replacement
  const id = crypto.randomUUID()
  const name = `.bridle-${id}.tmp`
  // If we are killed, this tells the next start where the draft is.
  const note = path.join(journal, `${process.pid}-${id}${DRAFT_NOTE}`)
  using _ = { [Symbol.dispose]: () => fs.rmSync(note, { force: true }) }
  fs.mkdirSync(journal, { recursive: true })
  fs.writeFileSync(note, path.join(path.dirname(file), name))
  using draft = folder.open(name, CREATE, 0o600)
  try {
    await writeAll(draft.fd, after)
    fs.fchownSync(draft.fd, Number(current.stats.uid), Number(current.stats.gid))
    fs.fchmodSync(draft.fd, Number(current.stats.mode) & 0o7777)
    await flush(draft.fd)
    assertUntouched(replacement)
    fs.renameSync(folder.entry(name), folder.entry(path.basename(file)))
  } catch (error) {
    fs.rmSync(folder.entry(name), { force: true })
    throw error
  }
}

async function overwrite(fd: number, oldLength: number, bytes: Buffer): Promise<void> {
  // Growing comes first, so that a full disk is met before any old byte is gone.
  await writeAll(fd, bytes, oldLength)
  await writeAll(fd, bytes, 0, Math.min(oldLength, bytes.length))
  fs.ftruncateSync(fd, bytes.length)
  await flush(fd)
}

/** Keeps the inode, and with it hard links, owner and attributes. Both versions wait in `journal` until it is done. */
async function replaceInPlace(replacement: Replacement, journal: string): Promise<void> {
  const { file, current, before, after } = replacement
  const entry = path.join(journal, `${process.pid}-${crypto.randomUUID()}`)
  await mkdir(entry, { recursive: true })
  try {
    // `path` goes last: it marks the entry as whole.
    for (const [name, data] of Object.entries({ before, after, path: file })) {
      await writeFile(path.join(entry, name), data, { flush: true })
    }
    assertUntouched(replacement)
  } catch (error) {
    await rm(entry, { recursive: true })
    throw error
  }
  try {
    await overwrite(current.fd, before.length, after)
  } catch (error) {
    await overwrite(current.fd, before.length, before).catch(() => {
      const problem = describeError(error).message
      throw new BridleError('WRITE_TORN', `${file} is partly written (${problem}). Its old content is in ${entry}.`)
    })
    await rm(entry, { recursive: true })
    throw error
  }
  await rm(entry, { recursive: true })
}

/** A rename is atomic, but it splits hard links, and only in a held folder is it safe from a swapped link. */
export async function replaceFile(replacement: Replacement, journal: string, keepInode: boolean): Promise<void> {
  if (CAN_PIN && !keepInode && replacement.current.stats.nlink === 1n) {
    try {
      return await replaceByRename(replacement, journal)
    } catch (error) {
      if (!CANNOT_RENAME.includes(describeError(error).code)) throw error
    }
  }
  return replaceInPlace(replacement, journal)
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return describeError(error).code === 'EPERM'
  }
}

async function recoverEntry(entry: string): Promise<void> {
  const part = (name: string): Promise<Buffer> => readFile(path.join(entry, name))
  if (entry.endsWith(DRAFT_NOTE)) {
    const draft = await readFile(entry, 'utf8')
    if (/\.bridle-[\da-f-]{36}\.tmp$/.test(draft)) await rm(draft, { force: true })
  } else if (fs.existsSync(path.join(entry, 'path'))) {
    const [file, before, after] = [String(await part('path')), await part('before'), await part('after')]
    using folder = new Folder(path.dirname(file))
    using current = folder.open(path.basename(file), O_RDWR)
    const now = fs.readFileSync(current.fd)
    const isTorn =
      now.length >= before.length && now.every((byte, index) => byte === before[index] || byte === after[index])
    if (!now.equals(before) && !now.equals(after)) {
      // Someone has worked on the file since. Their version stays, and so does our copy.
      if (!isTorn) return
      await overwrite(current.fd, now.length, before)
    }
  }
  await rm(entry, { recursive: true })
}

/** Puts back the files that a process was overwriting when it died. */
export async function recover(journal: string): Promise<void> {
  for (const name of fs.existsSync(journal) ? fs.readdirSync(journal) : []) {
    if (isRunning(Number.parseInt(name))) continue
    // A file that is gone or closed to us keeps its entry, which may be the only copy.
    await recoverEntry(path.join(journal, name)).catch(() => {})
  }
}
