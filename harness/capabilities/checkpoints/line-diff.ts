import { diffArrays } from 'diff'
import type { DiffHunk } from '#core/tools/cards'
import type { FileDiff } from './results.ts'

/** Lines `from` to `to` of the old text give way to `lines`. */
interface Edit {
  from: number
  to: number
  lines: string[]
}

const CONTEXT = 3
/** A stretch with no anchor that differs by more is shown as replaced whole: still true, but not minimal. */
const MAX_EDIT_LENGTH = 1000
const NO_NEWLINE = '\\ No newline at the end of the file'

const isBinary = (bytes: Buffer): boolean => bytes.includes(0)

/** Latin-1 gives each byte a character, so lines in any encoding join up to the same bytes again. */
const linesOf = (bytes: Buffer): string[] => bytes.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? []

/** The longest run, in order, of lines that each side has just once. Myers is quadratic, so it gets only the gaps. */
function anchors(old: string[], next: string[]): [number, number][] {
  const [inOld, inNext] = [old, next].map((lines) =>
    lines.reduce((places, line, index) => places.set(line, places.has(line) ? -1 : index), new Map<string, number>()),
  )
  type Link = { pair: [number, number]; previous?: Link }
  const piles: Link[] = []
  for (const [line, from] of inOld!) {
    const to = inNext!.get(line) ?? -1
    if (from < 0 || to < 0) continue
    let [low, high] = [0, piles.length]
    while (low < high) {
      const middle = (low + high) >> 1
      if (piles[middle]!.pair[1] < to) low = middle + 1
      else high = middle
    }
    piles[low] = { pair: [from, to], previous: piles[low - 1] }
  }
  const pairs: [number, number][] = []
  for (let link = piles.at(-1); link; link = link.previous) pairs.push(link.pair)
  return pairs.reverse()
}

function editsOf(old: string[], next: string[]): Edit[] {
  const edits: Edit[] = []
  let [from, to] = [0, 0]
  function replace(removed: number, lines: string[]): void {
    const last = edits.at(-1)?.to === from ? edits.pop() : undefined
    edits.push({ from: last?.from ?? from, to: (from += removed), lines: last?.lines.concat(lines) ?? lines })
  }
  for (const [oldEnd, nextEnd] of [...anchors(old, next), [old.length, next.length] as const]) {
    const [gone, come] = [old.slice(from, oldEnd), next.slice(to, nextEnd)]
    const parts = gone.length > 0 && come.length > 0 && diffArrays(gone, come, { maxEditLength: MAX_EDIT_LENGTH })
    if (!parts && gone.length + come.length > 0) replace(gone.length, come)
    for (const { added, removed, value } of parts || []) {
      if (added) replace(0, value)
      else if (removed) replace(value.length, [])
      else from += value.length
    }
    ;[from, to] = [oldEnd + 1, nextEnd + 1]
  }
  return edits
}

function applyEdits(old: string[], edits: Edit[]): Buffer {
  const parts = edits.map(({ from, lines }, index) => old.slice(edits[index - 1]?.to ?? 0, from).concat(lines))
  return Buffer.from([...parts, old.slice(edits.at(-1)?.to ?? 0)].flat().join(''), 'latin1')
}

/** Edits whose context would touch make one hunk. */
function grouped(edits: Edit[]): Edit[][] {
  const groups: Edit[][] = []
  edits.forEach((edit, index) => {
    if (index > 0 && edit.from - edits[index - 1]!.to <= 2 * CONTEXT) groups.at(-1)!.push(edit)
    else groups.push([edit])
  })
  return groups
}

export function fileDiff(before: Buffer = Buffer.alloc(0), after: Buffer = Buffer.alloc(0)): FileDiff {
  const diff: FileDiff = { hunks: [], added: 0, removed: 0 }
  if (isBinary(before) || isBinary(after)) return { ...diff, note: 'A binary file' }
  const old = linesOf(before)
  for (const edits of grouped(editsOf(old, linesOf(after)))) {
    let at = Math.max(0, edits[0]!.from - CONTEXT)
    const hunk: DiffHunk = { oldStart: at + 1, newStart: at + 1 + diff.added - diff.removed, lines: [] }
    const show = (sign: string, lines: string[]): void => {
      for (const line of lines) {
        hunk.lines.push(sign + Buffer.from(line, 'latin1').toString().replace(/\n$/, ''))
        if (sign !== ' ' && !line.endsWith('\n')) hunk.lines.push(NO_NEWLINE)
      }
    }
    for (const { from, to, lines } of edits) {
      show(' ', old.slice(at, from))
      show('-', old.slice(from, to))
      show('+', lines)
      diff.removed += to - from
      diff.added += lines.length
      at = to
    }
    show(' ', old.slice(at, at + CONTEXT))
    diff.hunks.push(hunk)
  }
  return diff
}

/** `after`, less one hunk of its `fileDiff` from `before`. */
export function withoutHunk(before: Buffer, after: Buffer, hunk: number): Buffer {
  const old = linesOf(before)
  const groups = grouped(editsOf(old, linesOf(after)))
  return applyEdits(old, groups.toSpliced(hunk, 1).flat())
}

/** Both sides' changes to `base`, or nothing if they touch. */
export function merge(base: Buffer, ours: Buffer, theirs: Buffer): Buffer | undefined {
  if ([base, ours, theirs].some(isBinary)) return undefined
  const old = linesOf(base)
  const both = [ours, theirs].flatMap((side) => editsOf(old, linesOf(side)))
  const edits = [...new Map(both.map((edit) => [JSON.stringify(edit), edit])).values()].sort((a, b) => a.from - b.from)
  return edits.some(({ from }, index) => index > 0 && from <= edits[index - 1]!.to) ? undefined : applyEdits(old, edits)
}
