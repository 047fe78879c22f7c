import { spawn } from 'node:child_process'
import { once } from 'node:events'
import path from 'node:path'
import { createInterface } from 'node:readline'
import { ripgrepPath } from '#capabilities/fs/ripgrep-path'

const SHOWN = 12
const MAX_PATHS = 200_000
/** One listing serves the keys of one mention. */
const FRESH_MS = 5000

const listings = new Map<string, Promise<string[]>>()

/** Names only, and only for the person, so it needs no agent: a new tab has none yet. */
async function list(cwd: string): Promise<string[]> {
  const args = '--no-config --files --hidden --no-require-git --glob=!.git'.split(' ')
  const child = spawn(await ripgrepPath(), args, { cwd, stdio: ['ignore', 'pipe', 'ignore'], windowsHide: true })
  await once(child, 'spawn')
  const paths = new Set<string>()
  for await (const line of createInterface(child.stdout)) {
    const file = line.replaceAll(path.sep, '/')
    for (let end = file.indexOf('/'); end >= 0; end = file.indexOf('/', end + 1)) paths.add(file.slice(0, end + 1))
    if (paths.add(file).size >= MAX_PATHS) break
  }
  child.kill()
  return [...paths].sort((a, b) => a.length - b.length)
}

function hasInOrder(text: string, letters: string): boolean {
  let at = 0
  for (const letter of letters) if ((at = text.indexOf(letter, at) + 1) === 0) return false
  return true
}

/** Lower is better: the name starts with the query, has it, the path has it, or has its letters in order. */
function rank(file: string, query: string): number | undefined {
  if (!hasInOrder(file, query)) return undefined
  const name = path.posix.basename(file)
  return name.startsWith(query) ? 0 : name.includes(query) ? 1 : file.includes(query) ? 2 : 3
}

/** The files and folders, ignored ones aside, that best fit what was typed after `@`. */
export async function suggestPaths(cwd: string, typed: string): Promise<string[]> {
  if (!listings.has(cwd)) {
    listings.set(cwd, list(cwd))
    setTimeout(() => listings.delete(cwd), FRESH_MS).unref()
  }
  const query = typed.toLowerCase()
  const ranked: string[][] = [[], [], [], []]
  for (const file of await listings.get(cwd)!) ranked[rank(file.toLowerCase(), query) ?? -1]?.push(file)
  return ranked.flatMap((files) => files.slice(0, SHOWN)).slice(0, SHOWN)
}
