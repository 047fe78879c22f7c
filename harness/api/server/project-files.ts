import { constants } from 'node:fs'
import { open, readdir, realpath, stat } from 'node:fs/promises'
import path from 'node:path'
import { encodingOf } from '#capabilities/fs/text/encoding'
import { resolveFolder } from '#core/agent/agents'
import { BridleError } from '#core/errors'
import { isInside } from '#native-sandbox/paths'
import type { FileContent, FileEntry } from '../endpoints/workspace.ts'

const MAX_MB = 5
const IMAGES = ['png', 'jpg', 'jpeg', 'gif', 'webp', 'avif']
const byName = new Intl.Collator('en', { numeric: true }).compare

async function locate(cwd: string, relative: string): Promise<string> {
  const root = resolveFolder(cwd)
  const real = await realpath(path.join(root, relative)).catch(() => {
    throw new BridleError('NO_FILE', `${relative} is no longer there.`)
  })
  if (!isInside(root, real)) throw new BridleError('OUTSIDE_PROJECT', `${relative} leads out of the project.`)
  return real
}

export async function listFiles(cwd: string, relative: string): Promise<FileEntry[]> {
  const folder = await locate(cwd, relative)
  const found = (await readdir(folder, { withFileTypes: true })).filter(({ name }) => name !== '.git')
  const entries = await Promise.all(
    found.map(async (entry) => {
      const target = entry.isSymbolicLink() ? await stat(path.join(folder, entry.name)).catch(() => entry) : entry
      return { name: entry.name, isFolder: target.isDirectory() }
    }),
  )
  return entries.sort((a, b) => Number(b.isFolder) - Number(a.isFolder) || byName(a.name, b.name))
}

export async function showFile(cwd: string, relative: string): Promise<FileContent> {
  // Opening a FIFO would otherwise wait for a writer.
  await using file = await open(await locate(cwd, relative), constants.O_RDONLY | constants.O_NONBLOCK)
  const stats = await file.stat()
  if (!stats.isFile()) return { note: 'This is not a regular file.' }
  if (stats.size > MAX_MB * 2 ** 20) return { note: `This file is over ${MAX_MB} MB.` }
  const bytes = await file.readFile()
  const ending = path.extname(relative).slice(1).toLowerCase()
  if (IMAGES.includes(ending)) return { image: `data:image/${ending};base64,${bytes.toString('base64')}` }
  const text = new TextDecoder((await encodingOf(bytes)).name).decode(bytes)
  if (text.includes('\0')) return { note: 'This file is not text.' }
  return text ? { text } : { note: 'This file is empty.' }
}
