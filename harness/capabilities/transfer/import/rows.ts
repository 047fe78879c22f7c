import { isUtf8 } from 'node:buffer'
import { describeError } from '#core/errors'
import { assertWithin, LIMITS } from '../limits.ts'
import type { LogFile } from './log-file.ts'

export type Row = Record<string, unknown>

/** A line that is not blank. It has no `row` if it is not a JSON object in UTF-8. */
export interface Line {
  number: number
  row?: Row
}

/** What has been read so far, of one file or of several. */
export interface Tally {
  bytes: number
  lines: number
  signal?: AbortSignal
}

const [NEWLINE, QUOTE, BACKSLASH] = Buffer.from('\n"\\')
const OPENING_LINES = 10_000
const decoder = new TextDecoder()

/** Before parsing, since a line of brackets takes a hundred times its size as objects. */
function assertShallow(line: Buffer): void {
  let depth = 0
  let inString = false
  for (let at = 0; at < line.length; at++) {
    const byte = line[at]!
    if (byte === QUOTE) inString = !inString
    else if (inString) at += byte === BACKSLASH ? 1 : 0
    else if (byte === 0x5d || byte === 0x7d) depth--
    else if ((byte === 0x5b || byte === 0x7b) && ++depth > LIMITS['levels of JSON'])
      assertWithin('levels of JSON', depth)
  }
}

function parse(line: Buffer, number: number): Line[] {
  const text = decoder.decode(line).trim()
  if (!text) return []
  if (!text.startsWith('{') || !isUtf8(line)) return [{ number }]
  assertShallow(line)
  try {
    return [{ number, row: JSON.parse(text) as Row }]
  } catch {
    return [{ number }]
  }
}

/** A file's lines, as many at a time as one read brings, so that the event loop turns between batches. */
export async function* linesOf(file: LogFile, tally: Tally): AsyncGenerator<Line[]> {
  let parts: Buffer[] = []
  let length = 0
  let number = 0
  const take = (part: Buffer): void => {
    assertWithin('bytes in a line', (length += part.length))
    parts.push(part)
  }
  const endLine = (): Line[] => {
    assertWithin('lines', ++tally.lines)
    const line = Buffer.concat(parts)
    parts = []
    length = 0
    return parse(line, ++number)
  }
  try {
    for await (const chunk of (await file.open()) as AsyncIterable<Buffer>) {
      tally.signal?.throwIfAborted()
      assertWithin('bytes', (tally.bytes += chunk.length))
      const lines: Line[] = []
      let start = 0
      for (let end; (end = chunk.indexOf(NEWLINE!, start)) >= 0; start = end + 1) {
        take(chunk.subarray(start, end))
        lines.push(...endLine())
      }
      take(chunk.subarray(start))
      yield lines
    }
  } catch (error) {
    // The compressed file was cut short. What came before the cut stands.
    if (describeError(error).code !== 'Z_BUF_ERROR') throw error
    return yield [{ number: number + 1 }]
  }
  yield endLine()
}

/** The first row that `wanted` accepts, if it is near the start. */
export async function findRow(
  file: LogFile,
  wanted: (row: Row) => unknown,
  signal?: AbortSignal,
): Promise<Row | undefined> {
  for await (const lines of linesOf(file, { bytes: 0, lines: 0, signal })) {
    const found = lines.find(({ row }) => row && wanted(row))
    if (found || (lines.at(-1)?.number ?? 0) > OPENING_LINES) return found?.row
  }
  return undefined
}
