import { lstat } from 'node:fs/promises'
import path from 'node:path'
import * as z from 'zod/mini'
import { defineTool, type Tool } from '#core/tools/tool'
import type { FileSystem } from '../fs.ts'
import { optionalText, pathArguments, shownPath } from './common.ts'

const DEFAULT_LIMIT = 200
const MAX_COLUMNS = 300
/** Up to this many files are dated, to put the newest first. */
const MAX_DATED = 2000

const flag = z.optional(z.boolean())
const searchArguments = {
  pattern: z.string().check(z.minLength(1)),
  ...pathArguments,
  path: optionalText,
  include_ignored: flag,
  limit: z.optional(z.int().check(z.positive(), z.maximum(100_000))),
}

const NOTHING = 'Ignored files were left out unless you set include_ignored.'
const MORE = '[There are more. Narrow the search, or raise limit.]'

const byName = (a: string, b: string): number => (a < b ? -1 : Number(a > b))

/** Moves the plain folders at the start of a pattern into the place to search, so that only they are walked. */
function splitPattern(pattern: string, folder = '.'): [folder: string, glob: string] {
  const [, base = '', rest = pattern] = /^([^*?[{(!\\]*\/)(.+)$/.exec(pattern) ?? []
  if (!base) return [folder, pattern]
  return [/^(~|\/|\w:)/.test(base) ? base : path.join(folder, base), `./${rest}`]
}

async function newestFirst(files: string[]): Promise<string[]> {
  files.sort(byName)
  if (files.length > MAX_DATED) return files
  const times = await Promise.all(
    files.map((file) =>
      lstat(file).then(
        ({ mtimeMs }) => mtimeMs,
        () => 0,
      ),
    ),
  )
  return [...files.keys()].sort((a, b) => times[b]! - times[a]!).map((index) => files[index]!)
}

export const globTool = (fs: FileSystem): Tool =>
  defineTool({
    name: 'glob',
    description:
      'Find files by name, newest first: "*.ts" (at any depth), "src/**/*.{ts,tsx}". Honours .gitignore. Prefer this to find.',
    input: z.object(searchArguments),
    output: z.object({ files: z.array(z.string()), truncated: z.boolean() }),
    card: 'search',
    title: ({ pattern, path: folder }) => (folder ? `${pattern} in ${folder}` : pattern),
    parallel: () => true,
    async execute({ pattern, limit = DEFAULT_LIMIT, ...input }, call) {
      const [folder, glob] = splitPattern(pattern, input.path)
      const found: string[] = []
      const take = (file: string): boolean => found.push(file) <= Math.max(limit, MAX_DATED)
      await fs.search(call, folder, { glob, includeIgnored: input.include_ignored }, take)
      const files = (await newestFirst(found)).slice(0, limit).map((file) => shownPath(call.agent, file))
      return { files, truncated: found.length > limit }
    },
    render: ({ files, truncated }) => [...files, ...(truncated ? [MORE] : [])].join('\n') || `No files. ${NOTHING}`,
    view: ({ files, truncated }) => ({
      card: 'search',
      hits: files.slice(0, DEFAULT_LIMIT).map((file) => ({ path: file })),
      truncated: truncated || files.length > DEFAULT_LIMIT,
    }),
  })

const Hit = z.object({ path: z.string(), line: z.optional(z.int()), text: optionalText, context: flag })
type Hit = z.infer<typeof Hit>

function renderHits(hits: Hit[]): string[] {
  return hits.flatMap(({ path: file, line, text, context }, index) => [
    ...(file === hits[index - 1]?.path ? [] : [file]),
    ...(line === undefined ? [] : [`${line}${context ? '-' : ':'}${text}`]),
  ])
}

export const grepTool = (fs: FileSystem): Tool =>
  defineTool({
    name: 'grep',
    description:
      'Search file contents with a ripgrep regular expression. Gives matching lines by file. Honours .gitignore. Prefer this to a grep command.',
    input: z.object({
      ...searchArguments,
      glob: optionalText,
      ignore_case: flag,
      literal: flag,
      context: z.optional(z.int().check(z.nonnegative(), z.describe('Lines around each match'))),
      files_only: flag,
    }),
    output: z.object({ hits: z.array(Hit), truncated: z.boolean() }),
    card: 'search',
    title: ({ pattern, path: folder, glob }) => [pattern, folder && `in ${folder}`, glob].filter(Boolean).join(' '),
    parallel: () => true,
    async execute({ pattern, limit = DEFAULT_LIMIT, ...input }, call) {
      const args = [
        ...'--line-number --no-heading --no-context-separator --crlf --engine=auto --max-columns-preview'.split(' '),
        `--max-columns=${MAX_COLUMNS}`,
        input.files_only ? '--max-count=1' : `--context=${input.context ?? 0}`,
        ...(input.ignore_case ? ['--ignore-case'] : []),
        ...(input.literal ? ['--fixed-strings'] : []),
        ...(/\n|(?<!\\)\\n/.test(pattern) && !input.files_only ? ['--multiline'] : []),
        `--regexp=${pattern}`,
      ]
      const hits: Hit[] = []
      const query = { args, glob: input.glob, includeIgnored: input.include_ignored }
      await fs.search(call, input.path ?? '.', query, (file, rest) => {
        const [, line, mark, text] = /^(\d+)([:-])(.*?)\r?$/s.exec(rest) ?? []
        const place = line && !input.files_only && { line: Number(line), text, ...(mark === '-' && { context: true }) }
        return hits.push({ path: shownPath(call.agent, file), ...place }) <= limit
      })
      return { hits: hits.slice(0, limit).sort((a, b) => byName(a.path, b.path)), truncated: hits.length > limit }
    },
    render: ({ hits, truncated }) =>
      [...renderHits(hits), ...(truncated ? [MORE] : [])].join('\n') || `No matches. ${NOTHING}`,
    view: ({ hits, truncated }) => ({
      card: 'search',
      hits: hits.filter((hit) => !hit.context).slice(0, DEFAULT_LIMIT),
      truncated: truncated || hits.length > DEFAULT_LIMIT,
    }),
  })
