import type { Encoding } from './encoding.ts'
import { countLineEnds, lineStart, numberLines, splitLines } from './lines.ts'

const SCANNED_UNITS = 160_000
const SHOWN_LINES = 40
const SHOWN_COLUMNS = 300

function trigrams(line: string): string[] {
  const text = line.trim()
  return Array.from({ length: text.length - 2 }, (_, at) => text.slice(at, at + 3))
}

/** Shows the run of lines that shares the most text with `wanted`. */
export function nearest(file: string, wanted: string[], encoding: Encoding): string {
  // In a large file, only the part around a line or word that does occur is looked at.
  const clues = [...wanted.map((line) => line.trim()), ...wanted.flatMap((line) => line.match(/\w{4,}/g) ?? [])]
  const longest = file.length > SCANNED_UNITS ? clues.sort((a, b) => b.length - a.length).slice(0, 8) : []
  const centre =
    longest
      .values()
      .map((clue) => file.indexOf(clue))
      .find((at) => at >= 0) ?? 0
  const from = lineStart(file, Math.max(0, centre - SCANNED_UNITS / 2))
  const lines = splitLines(file.slice(from, from + SCANNED_UNITS))

  const known = new Set(wanted.flatMap(trigrams))
  const scores = lines.map((line) => {
    const own = new Set(trigrams(line))
    const shared = own.intersection(known).size
    return shared ** 2 / (own.size || 1)
  })
  let [best, bestEnd, sum] = [0, 0, 0]
  for (const [index, score] of scores.entries()) {
    sum += score - (scores[index - wanted.length] ?? 0)
    if (sum > best + 1e-6) [best, bestEnd] = [sum, index + 1]
  }
  if (best <= known.size / 10) return 'Nothing in it is close. Read the file again.'
  const first = Math.max(0, bestEnd - wanted.length)
  const shown = lines
    .slice(first, first + Math.min(wanted.length + 1, SHOWN_LINES))
    .map((line) => encoding.decode(line).slice(0, SHOWN_COLUMNS))
  return `The nearest text is:\n${numberLines(shown, countLineEnds(file, 0, from) + first + 1)}`
}
