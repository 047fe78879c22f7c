import { diffWordsWithSpace } from 'diff'
import type { DiffHunk } from '#api/log'
import { t } from '../../language/translate.ts'

export interface Line {
  kind: 'same' | 'added' | 'removed'
  text: string
  before?: number
  after?: number
  /** What the text does not show: its line end, or that it is cut. */
  note?: string
  /** The line that it replaces, or that replaces it. */
  other?: Line
}

/** One line of a unified diff, or the two sides of a split one. */
type Row = (Line | undefined)[]

/** What the list draws as one item. Only a hunk's first block has a heading. */
export interface Block {
  hunk: number
  heading?: string
  rows: Row[]
}

export type Range = [from: number, to: number]

const BLOCK_ROWS = 40
const MAX_COLUMNS = 2000
const MAX_WORD_EDITS = 60

function linesOf({ oldStart: before, newStart: after, lines: raw }: DiffHunk): Line[] {
  const lines: Line[] = []
  for (const line of raw) {
    const text = line.slice(1, MAX_COLUMNS + 1)
    const note =
      line.length > MAX_COLUMNS + 1 ? t('{count} more characters', { count: line.length - 1 - MAX_COLUMNS }) : undefined
    if (line[0] === '\\') lines.at(-1)!.note = t('no newline at the end')
    else if (line[0] === '+') lines.push({ kind: 'added', text, note, after: after++ })
    else if (line[0] === '-') lines.push({ kind: 'removed', text, note, before: before++ })
    else lines.push({ kind: 'same', text, note, before: before++, after: after++ })
  }
  return lines
}

/** Sets each added line beside the removed line in the same place, and links the two. */
function paired(lines: Line[]): Row[] {
  const rows: Row[] = []
  let unmatched = 0
  for (const line of lines) {
    const old = line.kind === 'added' ? rows[unmatched]?.[0] : undefined
    if (old) {
      rows[unmatched++]![1] = line
      ;[old.other, line.other] = [line, old]
      const withReturn = [old, line].filter(({ text }) => text.endsWith('\r'))
      if (withReturn.length === 1) withReturn[0]!.note ??= 'CRLF'
    } else if (line.kind === 'removed') rows.push([line, undefined])
    else unmatched = rows.push([line.kind === 'same' ? line : undefined, line])
  }
  for (const line of lines) line.text = line.text.replace(/\r$/, '')
  return rows
}

export function blocksOf(hunks: DiffHunk[], isSplit: boolean): Block[] {
  return hunks.flatMap((each, hunk) => {
    const lines = linesOf(each)
    const pairs = paired(lines)
    const rows = isSplit ? pairs : lines.map((line) => [line])
    const last = lines.findLast(({ after }) => after)?.after
    const heading = !last
      ? t('All lines')
      : last === each.newStart
        ? t('Line {last}', { last })
        : t('Lines {newStart}–{last}', { newStart: each.newStart, last })
    return Array.from({ length: Math.ceil(rows.length / BLOCK_ROWS) }, (_, index) => ({
      hunk,
      heading: index === 0 ? heading : undefined,
      rows: rows.slice(index * BLOCK_ROWS, (index + 1) * BLOCK_ROWS),
    }))
  })
}

/** The words of a line that its partner lacks. Lines with little in common get none: all of them would be marked. */
export function changedWords({ kind, text, other }: Line): Range[] {
  if (!other) return []
  const [old, next] = kind === 'added' ? [other.text, text] : [text, other.text]
  const ranges: Range[] = []
  let [at, shared] = [0, 0]
  for (const { added, removed, value } of diffWordsWithSpace(old, next, { maxEditLength: MAX_WORD_EDITS }) ?? []) {
    if (kind === 'added' ? removed : added) continue
    if (added || removed) ranges.push([at, at + value.length])
    else shared += value.trim().length
    at += value.length
  }
  return shared * 3 >= Math.min(old.trim().length, next.trim().length) ? ranges : []
}
