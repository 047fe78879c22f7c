import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { MAX_CHANGE_BYTES } from '#capabilities/fs/fs'
import { chunksOf, createFile, Folder, replaceFile } from '#capabilities/fs/parts'
import { entryAt } from '#native-sandbox/paths'

export interface Content {
  bytes: Buffer
  isProgram: boolean
}

export const versionOf = (content?: Content): string | undefined =>
  content && `${createHash('sha256').update(content.bytes).digest('hex')} ${content.isProgram}`

export function stampOf(file: string): string | undefined {
  const entry = entryAt(file)
  return entry && `${entry.ino} ${entry.size} ${entry.ctimeMs}`
}

/** Nothing if the file is too large, unreadable, not a regular one or behind a link. */
export async function readLocal(file: string): Promise<Content | undefined> {
  try {
    using folder = new Folder(path.dirname(file))
    using opened = folder.open(path.basename(file), fs.constants.O_RDONLY)
    if (opened.stats.size > MAX_CHANGE_BYTES) return undefined
    return { bytes: Buffer.concat(await Array.fromAsync(chunksOf(opened))), isProgram: !!(opened.stats.mode & 0o100n) }
  } catch {
    return undefined
  }
}

/** Makes, replaces or removes a file, if it still has the version `base`. Returns whether it did. */
export async function writeLocal(
  file: string,
  base: string | undefined,
  next: Content | undefined,
  journal: string,
): Promise<boolean> {
  if (!entryAt(file)) {
    if (base || !next) return false
    await createFile(file, next.bytes)
  } else {
    using folder = new Folder(path.dirname(file))
    using current = folder.open(path.basename(file), fs.constants.O_RDWR)
    const stamp = stampOf(file)
    const before = await readLocal(file)
    if (!before || versionOf(before) !== base || stampOf(file) !== stamp) return false
    if (!next) return (fs.unlinkSync(folder.entry(path.basename(file))), true)
    await replaceFile({ file, folder, current, before: before.bytes, after: next.bytes }, journal, false)
  }
  const { mode } = fs.lstatSync(file)
  if (!!(mode & 0o100) !== next.isProgram)
    fs.chmodSync(file, next.isProgram ? mode | ((mode & 0o444) >> 2) : mode & ~0o111)
  return true
}

export function removeEmptyFolders(root: string, file: string): void {
  try {
    for (let folder = path.dirname(file); folder !== root; folder = path.dirname(folder)) fs.rmdirSync(folder)
  } catch {
    // It holds something.
  }
}
