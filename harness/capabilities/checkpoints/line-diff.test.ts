import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { numbered } from '#testing/changes'
import { fileDiff, merge, withoutHunk } from './line-diff.ts'

const line = fc.oneof(
  fc.constantFrom('a\n', '\n', '}\r\n', '\xe9\xff\n', 'open'),
  fc.nat(60).map((n) => `${n}\n`),
)
const lines = fc.array(line, { maxLength: 60, size: 'max' })
const bytes = (parts: string[]) => Buffer.from(parts.join(''), 'latin1')
/** A text, and the same with a few lines spliced. */
const pair = fc
  .tuple(lines, fc.array(fc.tuple(fc.nat(60), fc.nat(3), fc.array(line, { maxLength: 3 }))))
  .map(
    ([old, edits]) =>
      [bytes(old), bytes(edits.reduce((all, [at, count, added]) => all.toSpliced(at, count, ...added), old))] as const,
  )

test('taking back every hunk, one at a time, gives the old bytes', async () => {
  const property = fc.property(pair, ([before, after]) => {
    let text = after
    for (let left = 100; left > 0 && fileDiff(before, text).hunks.length > 0; left--)
      text = withoutHunk(before, text, 0)
    expect(text).toEqual(before)
    expect(merge(before, after, before)).toEqual(after)
    expect(merge(before, after, after)).toEqual(after)
  })
  await fc.assert(property, { seed: 6, numRuns: 300 })
})

test('hunks stand at the line numbers that they give', async () => {
  const property = fc.property(pair, ([before, after]) => {
    for (const { oldStart, newStart, lines } of fileDiff(before, after).hunks) {
      for (const [text, start, sign] of [
        [before, oldStart, '-'],
        [after, newStart, '+'],
      ] as const) {
        const side = lines.filter((each) => each[0] === ' ' || each[0] === sign).map((each) => each.slice(1))
        expect(
          text
            .toString()
            .split('\n')
            .slice(start - 1, start - 1 + side.length),
        ).toEqual(side)
      }
    }
  })
  await fc.assert(property, { seed: 6, numRuns: 300 })
})

test('a merge keeps both sides, and refuses edits that touch', () => {
  const edited = (...swaps: string[]) =>
    Buffer.from(swaps.reduce((text, from) => text.replace(`line ${from}\n`, `new ${from}\n`), numbered(9)))
  expect(merge(edited(), edited('2'), edited('8'))).toEqual(edited('2', '8'))
  expect(merge(edited(), edited('2'), edited('3'))).toBeUndefined()
})

test('a diff with 10,000 separate edits is still minimal', () => {
  const before = numbered(20_000)
  const after = before.replaceAll(/([02468])\n/g, '$1 changed\n')
  expect(fileDiff(Buffer.from(before), Buffer.from(after))).toMatchObject({ added: 10_000, removed: 10_000 })
})
