import { splitLines } from './lines.ts'

/** Puts `units` in place of the file's units from `start` to `end`. */
export interface Splice {
  start: number
  end: number
  units: string
}

export function applySplices(file: string, splices: Splice[], from = 0, to = file.length): string {
  const parts = splices.flatMap(({ start, units }, index) => [
    file.slice(splices[index - 1]?.end ?? from, start),
    units,
  ])
  return parts.join('') + file.slice(splices.at(-1)?.end ?? from, to)
}

/** The end of the line at `at`, or of the one before if it has none. */
function lineEndNear(file: string, at: number): string {
  const next = file.indexOf('\n', at)
  return file[(next < 0 ? file.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n'
}

/** Replaces a range with `lines`. A line that stays keeps its end, and a new one takes its neighbour's. */
export function spliceLines(file: string, start: number, end: number, lines: string[]): Splice {
  const old = file.slice(start, end)
  let lineEnd = lineEndNear(file, start)
  const isMixed = old.includes('\r\n') && /(?<!\r)\n/.test(old)
  if (!isMixed) return { start, end, units: lines.join(lineEnd) }

  const oldLines = splitLines(old)
  const oldEnds = old.match(/\r?\n/g)!
  const growth = lines.length - oldLines.length
  let tail = lines.length
  while (tail > 0 && lines[tail - 1] === oldLines[tail - 1 - growth]) tail--
  const head = lines.findIndex((line, index) => line !== oldLines[index])
  const places = Map.groupBy(oldLines.keys(), (index) => oldLines[index])
  let last = -1
  const ended = lines.slice(0, -1).map((line, index) => {
    if (index < head || growth === 0) last = index
    else if (index >= tail) last = index - growth
    else last = places.get(line)?.find((place) => place > last) ?? last
    lineEnd = oldEnds[last] ?? lineEnd
    return line + lineEnd
  })
  return { start, end, units: ended.join('') + lines.at(-1) }
}
