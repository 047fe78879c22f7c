import fs from 'node:fs'
import path from 'node:path'

const MAX_LINKS = 40

// The usual file systems of macOS and Windows ignore letter case, so `.GIT/hooks` is `.git/hooks`.
const fold = (text: string): string => (process.platform === 'linux' ? text : text.normalize().toLowerCase())

/** Whether an absolute, normalised path is the folder or lies beneath it. */
export function isInside(folder: string, target: string): boolean {
  const [parent, child] = [fold(folder), fold(target)]
  if (!child.startsWith(parent)) return false
  return child.length === parent.length || child[parent.length] === path.sep || parent.endsWith(path.sep)
}

/** What is at a path itself, or nothing if it is missing or out of reach. */
export function entryAt(target: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(target, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

/** Where an absolute path leads once every link is followed, even if its end, or a link's, does not exist yet. */
export function realPath(target: string, links = 0): string {
  if (fs.existsSync(target)) return fs.realpathSync.native(target)
  const parent = path.dirname(target)
  if (parent === target) return target
  const resolved = path.join(realPath(parent, links), path.basename(target))
  if (!entryAt(resolved)?.isSymbolicLink()) return resolved
  if (links >= MAX_LINKS) return resolved // a loop: opening it fails
  const link = fs.readlinkSync(resolved)
  return realPath(path.isAbsolute(link) ? link : path.dirname(resolved) + path.sep + link, links + 1)
}
