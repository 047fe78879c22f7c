import type { DiffHunk } from '#core/tools/cards'
import type { Encoding } from './encoding.ts'
import { countLineEnds, lineStart, nextLine } from './lines.ts'
import { applySplices, type Splice } from './splice.ts'

export interface Diff {
  added: number
  removed: number
  /** They stop after `MAX_LINES`; the counts do not. */
  hunks: DiffHunk[]
}

const CONTEXT = 3
const MAX_LINES = 1000
const MAX_COLUMNS = 1000
/** Past either limit, a changed stretch is shown as removed whole and added whole: still true, but not minimal. */
const SEARCH_MS = 100
const SEARCH_UNITS = 2_000_000
const BLOCK = 4096

/** Drops what the two sides share at each end, so that a rewrite costs only as much as its changed part. */
function trim(file: string, { start, end, units }: Splice): Splice {
  let [from, to] = [0, units.length]
  for (const step of [BLOCK, 1]) {
    const fits = (): boolean => from + step <= to && start + step <= end
    for (; fits() && file.slice(start, start + step) === units.slice(from, from + step); from += step) start += step
    for (; fits() && file.slice(end - step, end) === units.slice(to - step, to); to -= step) end -= step
  }
  return { start, end, units: units.slice(from, to) }
}

/** The stretches of whole lines that hold the splices and their context. */
function windows(file: string, splices: Splice[]): { from: number; to: number; splices: Splice[] }[] {
  const found: ReturnType<typeof windows> = []
  let endOfLine = 0
  for (const splice of splices) {
    const last = found.at(-1)
    if (last && splice.end < endOfLine) {
      last.splices.push(splice)
      continue
    }
    endOfLine = nextLine(file, splice.end)
    let [from, to] = [splice.start, endOfLine]
    if (!last || from > last.to) {
      from = lineStart(file, from)
      for (let line = 0; line < CONTEXT && from > 0; line++) from = lineStart(file, from - 1)
    }
    for (let line = 0; line < CONTEXT; line++) to = nextLine(file, to)
    if (last && from <= last.to) {
      last.to = Math.max(last.to, to)
      last.splices.push(splice)
    } else found.push({ from, to, splices: [splice] })
  }
  return found
}

const countLines = (text: string): number => countLineEnds(text) + (text && !text.endsWith('\n') ? 1 : 0)

function wholesale(before: string, after: string): Diff {
  const signed = (sign: string, text: string): string[] =>
    text.split('\n', Math.min(countLines(text), MAX_LINES)).map((line) => sign + line)
  const hunk = { oldStart: 1, newStart: 1, lines: [...signed('-', before), ...signed('+', after)] }
  return { added: countLines(after), removed: countLines(before), hunks: hunk.lines.length > 0 ? [hunk] : [] }
}

async function compare(before: string, after: string, deadline: number): Promise<Diff> {
  if (!before || !after || before.length + after.length > SEARCH_UNITS) return wholesale(before, after)
  const { structuredPatch } = await import('diff')
  const timeout = Math.max(5, deadline - performance.now())
  const patch = structuredPatch('', '', before, after, '', '', { context: CONTEXT, timeout })
  if (!patch) return wholesale(before, after)
  const hunks = patch.hunks.map(({ oldStart, newStart, lines }) => ({
    oldStart,
    newStart,
    lines: lines.filter((line) => line[0] !== '\\'),
  }))
  const count = (sign: string): number => hunks.flatMap(({ lines }) => lines).filter((line) => line[0] === sign).length
  return { added: count('+'), removed: count('-'), hunks }
}

/** The line diff that the splices make. It compares only the lines near them, however large the file. */
export async function diffOf(file: string, splices: Splice[], encoding: Encoding): Promise<Diff> {
  const diff: Diff = { added: 0, removed: 0, hunks: [] }
  const deadline = performance.now() + SEARCH_MS
  const show = (line: string): string => line[0] + encoding.decode(line.slice(1, MAX_COLUMNS)).replace(/\r$/, '')
  let [counted, linesBefore, room] = [0, 0, MAX_LINES]
  for (const { from, to, splices: inside } of windows(
    file,
    splices.map((splice) => trim(file, splice)),
  )) {
    const part = await compare(file.slice(from, to), applySplices(file, inside, from, to), deadline)
    if (room > 0) linesBefore += countLineEnds(file, counted, from)
    counted = from
    for (const { oldStart, newStart, lines } of part.hunks) {
      if (room <= 0) break
      diff.hunks.push({
        oldStart: linesBefore + oldStart,
        newStart: linesBefore + diff.added - diff.removed + newStart,
        lines: lines.slice(0, room).map(show),
      })
      room -= lines.length
    }
    diff.added += part.added
    diff.removed += part.removed
  }
  return diff
}
