import path from 'node:path'
import { fileURLToPath } from 'node:url'
import {
  SymbolKind,
  type Diagnostic,
  type DocumentSymbol,
  type Hover,
  type Position,
  type SymbolInformation,
} from 'vscode-languageserver-protocol/node'
import { BridleError } from '#core/errors'
import type { LspAnswer } from '../lsp.ts'

export type Hit = LspAnswer['hits'][number]

const LANGUAGES = {
  typescript: 'ts mts cts',
  typescriptreact: 'tsx',
  javascript: 'js mjs cjs',
  javascriptreact: 'jsx',
  python: 'py pyi',
  rust: 'rs',
  cpp: 'h cc cxx hpp',
  csharp: 'cs',
  ruby: 'rb',
  kotlin: 'kt kts',
  shellscript: 'sh',
}

export function languageOf(file: string): string {
  const extension = path.extname(file).slice(1).toLowerCase()
  return Object.entries(LANGUAGES).find(([, all]) => all.split(' ').includes(extension))?.[0] ?? extension
}

/** Some servers write a drive letter in lower case. A URI that is no file, as of a class in an archive, stays as it is. */
export const fileOf = (uri: string): string =>
  uri.startsWith('file:') ? fileURLToPath(uri).replace(/^[a-z]:/, (drive) => drive.toUpperCase()) : uri

export const linesOf = (text: string): string[] => text.split(/\r\n?|\n/)

/** Models cannot count columns, so a place is named by a word. Of `a.b`, the place is that of `b`. */
export function positionOf(text: string, symbol: string | undefined, line: number | undefined): Position {
  if (!symbol) throw new BridleError('INVALID_ARGS', 'This action needs `symbol`.')
  const word = new RegExp(`(?<![\\p{ID_Continue}$])${RegExp.escape(symbol)}(?![\\p{ID_Continue}$])`, 'u')
  const lines = linesOf(text)
  const isComment = (each: string): boolean => /^\s*(\/\/|\/?\*|# )/.test(each)
  const index = line ? line - 1 : lines.findIndex((each) => word.test(each) && !isComment(each))
  const start = lines[index]?.search(word) ?? -1
  if (start >= 0) return { line: index, character: start + symbol.replace(/[^.:>]+$/, '').length }
  const elsewhere = lines.flatMap((each, at) => (word.test(each) ? at + 1 : [])).slice(0, 10)
  const advice = elsewhere.length > 0 ? `Give one of its lines: ${elsewhere.join(', ')}.` : 'Name a file that has it.'
  throw new BridleError(
    'NOT_FOUND',
    `"${symbol}" is not ${line ? `on line ${line}` : 'in this file’s code'}. ${advice}`,
  )
}

const KINDS = new Map<number, string>(
  Object.entries(SymbolKind).map(([name, kind]) => [kind as number, name.toLowerCase()]),
)
const HAS_LOCALS = new Set(['function', 'method', 'constructor', 'variable', 'constant'])

export function symbolHits(file: string, symbols: (DocumentSymbol | SymbolInformation)[], outer = ''): Hit[] {
  return symbols.flatMap((symbol) => {
    const kind = KINDS.get(symbol.kind) ?? 'symbol'
    const text = `${kind} ${outer}${symbol.name}`
    if ('location' in symbol)
      return { path: fileOf(symbol.location.uri), line: symbol.location.range.start.line + 1, text }
    const inner = HAS_LOCALS.has(kind) ? [] : symbolHits(file, symbol.children ?? [], `${outer}${symbol.name}.`)
    return [{ path: file, line: symbol.selectionRange.start.line + 1, text }, ...inner]
  })
}

export const hoverText = (hover: Hover | null): string =>
  [hover?.contents ?? []]
    .flat()
    .map((part) => (typeof part === 'string' ? part : part.value))
    .join('\n')
    .trim()

/** Errors, then warnings. Hints are left out. */
export function problemHits(file: string, diagnostics: Diagnostic[]): Hit[] {
  return diagnostics
    .filter(({ severity = 1 }) => severity <= 2)
    .sort((a, b) => (a.severity ?? 1) - (b.severity ?? 1) || a.range.start.line - b.range.start.line)
    .map(({ severity, range, message }) => ({
      path: file,
      line: range.start.line + 1,
      text: `${severity === 2 ? 'warning' : 'error'}: ${(typeof message === 'string' ? message : message.value).slice(0, 500)}`,
    }))
}

/** An old problem is known by its words, since an edit moves lines. Of several alike, it is the one on an unchanged line. */
export function newProblems(before: { text: string; hits: Hit[] }, after: { text: string; hits: Hit[] }): Hit[] {
  const [oldLines, newLines] = [linesOf(before.text), linesOf(after.text)]
  const old = new Set(before.hits)
  const isNew =
    (onSameLine: boolean) =>
    (hit: Hit): boolean => {
      const same = old
        .values()
        .find(({ text, line }) => text === hit.text && (!onSameLine || oldLines[line - 1] === newLines[hit.line - 1]))
      return !same || !old.delete(same)
    }
  return after.hits.filter(isNew(true)).filter(isNew(false))
}

export interface TsserverAnswer {
  body?: { start: { line: number }; text: string; category: string }[]
}

export function fromTsserver({ body = [] }: TsserverAnswer): Diagnostic[] {
  return body.map(({ start, text, category }) => {
    const place = { line: start.line - 1, character: 0 }
    return {
      range: { start: place, end: place },
      message: text,
      severity: category === 'error' ? 1 : category === 'warning' ? 2 : 4,
    }
  })
}
