import fs from 'node:fs'
import path from 'node:path'
import { Folder } from '#capabilities/fs/folder'
import { BridleError } from '#core/errors'
import { entryAt, isInside, realPath } from '#native-sandbox/paths'
import type { Version } from '../events.ts'
import type { Store } from './store.ts'
import { modeBits, modeOf } from './versions.ts'

const { O_CREAT, O_EXCL, O_RDONLY, O_WRONLY } = fs.constants

export const isKept = (stats: fs.Stats | undefined): stats is fs.Stats =>
  stats !== undefined && (stats.isFile() || stats.isSymbolicLink())

/** Stores what is at `name` in a held folder. A link is read, never followed. */
export function capture(store: Store, folder: Folder, name: string, maxBytes: number): Version | undefined {
  const stats = entryAt(folder.entry(name))
  if (!isKept(stats)) return undefined
  if (stats.isSymbolicLink()) return `link:${store.put(fs.readlinkSync(folder.entry(name), 'buffer'))}`
  const unkept = `${modeBits(stats)}:unkept-${stats.size}-${Math.floor(stats.mtimeMs)}`
  if (stats.size > maxBytes) return unkept
  let bytes: Buffer
  try {
    using file = folder.open(name, O_RDONLY)
    bytes = fs.readFileSync(file.fd)
  } catch {
    return unkept
  }
  return `${modeBits(stats)}:${store.put(bytes)}`
}

/** The absolute path, unless a link lies on the way to it. */
export function locate(root: string, relative: string): string | undefined {
  const file = path.join(root, relative)
  if (!isInside(root, file) || file === root || relative.split(/[\\/]/).some((part) => part.toLowerCase() === '.git'))
    throw new BridleError('BAD_PATH', `${relative} is not a file of the project.`)
  return realPath(path.dirname(file)) === path.dirname(file) ? file : undefined
}

/** Replaces the entry itself, by renaming, so that neither a symbolic nor a hard link is written through. */
export function writeEntry(root: string, relative: string, version: Version, bytes: Buffer): void {
  const file = locate(root, relative)
  if (!file) throw new BridleError('BEHIND_LINK', 'One of its folders has become a link.')
  using folder = Folder.make(path.dirname(file))
  const name = `.bridle-${crypto.randomUUID()}.tmp`
  const target = folder.entry(path.basename(file))
  const old = entryAt(target)
  if (old?.isDirectory() && fs.readdirSync(target).length > 0)
    throw new BridleError('NOT_A_FILE', 'A folder has taken its place.')
  try {
    if (modeOf(version) === 'link') fs.symlinkSync(bytes, folder.entry(name))
    else {
      using draft = folder.open(name, O_WRONLY | O_CREAT | O_EXCL, 0o600)
      fs.writeFileSync(draft.fd, bytes)
      if (old && process.getuid?.() === 0) fs.fchownSync(draft.fd, old.uid, old.gid)
      fs.fchmodSync(draft.fd, Number.parseInt(modeOf(version), 8))
    }
    if (old?.isDirectory()) fs.rmdirSync(target)
    fs.renameSync(folder.entry(name), target)
  } catch (error) {
    fs.rmSync(folder.entry(name), { force: true })
    throw error
  }
}

/** Also removes the folders that this leaves empty, as git does. */
export function removeEntry(root: string, relative: string): void {
  let entry = locate(root, relative)
  for (let remove = fs.unlinkSync; entry && entry !== root; remove = fs.rmdirSync, entry = path.dirname(entry)) {
    using folder = new Folder(path.dirname(entry))
    try {
      remove(folder.entry(path.basename(entry)))
    } catch (error) {
      if (remove === fs.unlinkSync) throw error
      return
    }
  }
}
