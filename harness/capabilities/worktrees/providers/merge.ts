import { lstatSync } from 'node:fs'
import path from 'node:path'
import { fields, type Git } from '#capabilities/git/git'
import { BridleError } from '#core/errors'
import type { DiffHunk } from '#core/tools/cards'
import type { ChangedFile, Resolution } from '../types.ts'
import { commitOf, nulSeparated, withIndex } from './checkout.ts'

/** Three trees and what git makes of them. */
export interface Merge {
  mine: string
  agent: string
  tree: string
  conflicts: Map<string, string>
}

/** Markers name the commits of a merge, so these must come out the same each time. */
const FIXED_DATE = '@1000000000 +0000'
const USAGE_ERROR = 129
const MAX_DIFF_BYTES = 2 ** 21

/** Touches no file, index or ref. */
export async function merge(git: Git, base: string, mine: string, agent: string): Promise<Merge> {
  if (mine === base || agent === base || mine === agent) {
    return { mine, agent, tree: mine === base ? agent : mine, conflicts: new Map() }
  }
  const root = await commitOf(git, base, 'Base', undefined, FIXED_DATE)
  const sides = await Promise.all([mine, agent].map((tree) => commitOf(git, tree, 'Side', root, FIXED_DATE)))
  // Git labels its markers with the names that it was given, and takes any text in front, as `git describe` writes it.
  const labels = sides.map((commit, index) => `${['mine', 'agent'][index]}-0-g${commit.slice(0, 12)}`)
  const output = await git(['merge-tree', '--write-tree', '--name-only', '-z', ...labels], { allow: [1, USAGE_ERROR] })
  if (!output) throw new BridleError('GIT_TOO_OLD', 'Merging work that both sides changed needs git 2.38 or later.')
  const [tree, ...rest] = output.split('\0')
  const end = rest.indexOf('')
  const conflicts = new Map(rest.slice(0, end).map((file) => [file, 'both changed it']))
  // Each message is a count, that many paths, a type and a sentence.
  for (let at = end + 1; rest[at]; at += Number(rest[at]) + 3) {
    const files = rest.slice(at + 1, at + 1 + Number(rest[at]))
    const type = /^CONFLICT ?\((?!contents)(.+)\)/.exec(rest[at + files.length + 1]!)?.[1]
    for (const file of files) if (type && conflicts.has(file)) conflicts.set(file, type)
  }
  return { mine, agent, tree: tree!, conflicts }
}

/** What differs between two trees. A conflict is listed even where git left the first tree's version. */
export async function changedFiles(git: Git, { mine, tree, conflicts }: Omit<Merge, 'agent'>): Promise<ChangedFile[]> {
  const parts = mine === tree ? [] : fields(await git(['diff-tree', '-r', '-z', '--raw', '--numstat', mine, tree]))
  // First two fields for each file, and then a field of counts for each.
  const total = parts.length / 3
  const files = parts.slice(total * 2).map((counts, index): ChangedFile => {
    const [letter, file] = [parts[index * 2]!.at(-1), parts[index * 2 + 1]!]
    const [added, removed] = counts.split('\t').map(Number) as [number, number]
    const status = letter === 'A' ? 'added' : letter === 'D' ? 'removed' : 'changed'
    return { path: file, status, count: Number.isNaN(added) ? undefined : { added, removed } }
  })
  const byPath = new Map(files.map((file) => [file.path, file]))
  const inConflict = Array.from(conflicts, ([file, conflict]): ChangedFile => {
    return { path: file, status: 'changed', count: { added: 0, removed: 0 }, ...byPath.get(file), conflict }
  })
  return [...inConflict, ...files.filter((file) => !conflicts.has(file.path))]
}

export async function hunksOf(git: Git, from: string, to: string, file: string): Promise<DiffHunk[]> {
  const patch = await git.bytes(['diff-tree', '-r', '-p', from, to, '--', file])
  if (patch.length > MAX_DIFF_BYTES) throw new BridleError('TOO_LARGE', 'This change is over 2 MB, too large to show.')
  const { parsePatch } = await import('diff')
  return parsePatch(patch.toString()).flatMap(({ hunks }) => hunks)
}

/** The merged tree, with each file in conflict taken from the side that the person chose. */
export async function resolve(git: Git, merged: Merge, resolutions: Record<string, Resolution>): Promise<string> {
  const chosen = new Map(Object.entries(resolutions))
  const open = [...merged.conflicts.keys()].filter((file) => !chosen.has(file))
  if (open.length > 0)
    throw new BridleError('CONFLICTS', `Choose a version of ${open.join(', ')}. Nothing was changed.`)
  return withIndex(git, undefined, async (scratch) => {
    await scratch(['read-tree', merged.tree])
    for (const side of ['mine', 'agent'] as const) {
      const files = [...merged.conflicts.keys()].filter((file) => chosen.get(file) === side)
      if (files.length === 0) continue
      // Where one side has a file and the other a folder, git has moved the file to `NAME~SIDE`.
      const originals = files.map((file) => file.replace(/~(mine|agent)-0-g[\da-f]+$/, ''))
      await scratch(['update-index', '-z', '--force-remove', '--stdin'], { input: nulSeparated(files) })
      const input = await git(['ls-tree', '-r', '-z', merged[side], '--', ...originals])
      await scratch(['update-index', '-z', '--replace', '--index-info'], { input })
    }
    return scratch(['write-tree'])
  })
}

/** Git would replace an ignored file or folder without a word. `git` has the index of a fresh snapshot of `top`. */
export async function inTheWay(git: Git, top: string, files: ChangedFile[]): Promise<string[]> {
  const obstacles = files.flatMap(({ path: file, status }) => {
    if (status !== 'added') return []
    const names = file.split('/')
    for (let depth = 1; depth <= names.length; depth++) {
      const entry = lstatSync(path.join(top, ...names.slice(0, depth)), { throwIfNoEntry: false })
      if (!entry) break
      if (depth === names.length || !entry.isDirectory()) return [names.slice(0, depth).join('/')]
    }
    return []
  })
  if (obstacles.length === 0) return []
  return fields(await git(['ls-files', '-z', '--others', '--directory', '--', ...new Set(obstacles)]))
}

/** Takes the files of `top` from one tree to another. Git writes nothing if one of them has changed since the snapshot. */
export async function writeFiles(git: Git, top: string, mine: string, tree: string): Promise<void> {
  const blocked = await inTheWay(git, top, await changedFiles(git, { mine, tree, conflicts: new Map() }))
  if (blocked.length > 0) {
    throw new BridleError(
      'IN_THE_WAY',
      `This would replace ${blocked.join(', ')}, which git ignores. Move it away first.`,
    )
  }
  await git(['update-index', '-q', '--ignore-submodules', '--refresh'], { allow: [1] })
  await git(['read-tree', '-m', '-u', mine, tree])
}
