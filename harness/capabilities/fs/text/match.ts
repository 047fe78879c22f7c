import { BridleError } from '#core/errors'
import type { Encoding } from './encoding.ts'
import { countLineEnds, lineStart, splitLines } from './lines.ts'
import { nearest } from './nearest.ts'
import { spliceLines, type Splice } from './splice.ts'

type Range = [start: number, end: number]

const MAX_MATCHES = 10_000
const LINES_NAMED = 10

const indentOf = (line: string): string => /^[ \t]*/.exec(line)![0]
const unindent = (line: string): string => line.slice(indentOf(line).length)

/** Where `lines` end if they start at `at`, whatever their line ends, and with `loose` whatever their indentation. */
function matchEnd(file: string, at: number, lines: string[], loose: boolean): number | undefined {
  for (const [index, line] of lines.entries()) {
    if (index > 0) {
      if (file[at] === '\r') at++
      if (file[at++] !== '\n') return undefined
      if (loose && (line || index < lines.length - 1)) while (file[at] === ' ' || file[at] === '\t') at++
    }
    if (!file.startsWith(line, at)) return undefined
    at += line.length
  }
  return at
}

/** Overlapping matches count too: they make a single replacement ambiguous. */
function findAll(file: string, wanted: string[], loose: boolean, encoding: Encoding): Range[] {
  const lines = loose ? wanted.map(unindent) : wanted
  const anchor = lines[0] || '\n'
  const isUnicode = encoding.name.startsWith('utf-')
  const found: Range[] = []
  for (let at = file.indexOf(anchor); at >= 0 && found.length <= MAX_MATCHES; at = file.indexOf(anchor, at + 1)) {
    let start = !lines[0] && file[at - 1] === '\r' ? at - 1 : at
    const end = matchEnd(file, start, lines, loose)
    if (end === undefined) continue
    // In Shift JIS or GBK, the second byte of a character can look like the start of another.
    if (
      !isUnicode &&
      !encoding.decode(file.slice(lineStart(file, at), at + anchor.length)).endsWith(encoding.decode(anchor))
    )
      continue
    if (loose && lines[0]) {
      while (file[start - 1] === ' ' || file[start - 1] === '\t') start--
      if (start > 0 && file[start - 1] !== '\n') continue
    }
    found.push([start, end])
  }
  return found
}

/** Gives the new lines the indentation that the file has where the old ones matched, if there is one way to. */
function reindent(actual: string[], oldLines: string[], newLines: string[]): string[] | undefined {
  const indents = new Map<string, string>()
  for (const [index, line] of oldLines.entries()) {
    if (!unindent(line)) continue
    const [given, real] = [indentOf(line), indentOf(actual[index]!)]
    if ((indents.get(given) ?? real) !== real) return undefined
    indents.set(given, real)
  }
  const levels = [...indents].sort(([a], [b]) => a.length - b.length)
  if (levels.length === 0) return undefined
  // One level in the model's text and in the file's, to carry the mapping to depths that the match does not show.
  const [given, real] = levels.at(-1)!
  const [outerGiven, outerReal] = levels.at(-2) ?? (given && real && given[0] !== real[0] ? ['', ''] : [given, real])
  const scale = (real.length - outerReal.length) / (given.length - outerGiven.length)
  const mapped = newLines.map((line, index) => {
    if (!unindent(line)) return line === oldLines[index] ? actual[index] : line
    const indent = indentOf(line)
    if (indents.has(indent)) return indents.get(indent) + unindent(line)
    const width = real.length + (indent.length - given.length) * (Number.isNaN(scale) ? 1 : scale)
    const isKnown =
      Number.isInteger(width) && width >= 0 && scale !== 0 && (scale > 0 || real[0] !== '\t' || indent[0] === '\t')
    return isKnown ? (real[0] ?? indent[0] ?? '').repeat(width) + unindent(line) : undefined
  })
  return mapped.every((line) => line !== undefined) ? mapped : undefined
}

export interface Edit {
  oldText: string
  newText: string
  all?: boolean
}

/** Plans an edit of a file's units, or throws an error that tells the model how to get it right. */
export function planEdit(file: string, encoding: Encoding, edit: Edit): { splices: Splice[]; reindented: boolean } {
  const oldLines = splitLines(encoding.encode(edit.oldText))
  const newLines = splitLines(encoding.encode(edit.newText))
  const exact = findAll(file, oldLines, false, encoding)
  const found = exact.length > 0 ? exact : findAll(file, oldLines, true, encoding)
  if (found.length > MAX_MATCHES) {
    throw new BridleError('AMBIGUOUS_MATCH', `old_string occurs over ${MAX_MATCHES} times. Use a command for that.`)
  }
  if (found.length > 1 && !(edit.all && exact.length > 0)) {
    let line = 1
    const lines = found
      .slice(0, LINES_NAMED)
      .map(([start], index) => (line += countLineEnds(file, found[index - 1]?.[0], start)))
    const places = `${found.length} places (lines ${lines.join(', ')}${found.length > LINES_NAMED ? ', …' : ''})`
    throw new BridleError(
      'AMBIGUOUS_MATCH',
      exact.length > 0
        ? `old_string matches ${places}. Add lines around it to pick one, or set replace_all.`
        : `old_string matches nowhere exactly, and ${places} with other indentation. Copy one exactly.`,
    )
  }
  const lines =
    exact.length > 0 ? newLines : found[0] && reindent(splitLines(file.slice(...found[0])), oldLines, newLines)
  if (!lines) throw new BridleError('NO_MATCH', `old_string is not in the file. ${nearest(file, oldLines, encoding)}`)
  // Looking for a neighbour's line end at each match would be slow in a minified file.
  const needsLineEnds = lines.length > 1 && file.includes('\r')
  const splices: Splice[] = []
  for (const [start, end] of found) {
    if (start < (splices.at(-1)?.end ?? 0)) continue
    splices.push(needsLineEnds ? spliceLines(file, start, end, lines) : { start, end, units: lines.join('\n') })
  }
  return { splices, reindented: exact.length === 0 }
}
