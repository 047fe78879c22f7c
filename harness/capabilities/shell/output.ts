import fs from 'node:fs/promises'
import path from 'node:path'
import type { Readable } from 'node:stream'
import { StringDecoder } from 'node:string_decoder'
import { stripVTControlCharacters } from 'node:util'
import { describeError } from '#core/errors'

/** Failures and summaries come last, so the tail gets more room. */
const HEAD_BYTES = 8_000
const TAIL_BYTES = 22_000
const MAX_SPILL_BYTES = 2 ** 30
const LIVE_INTERVAL_MS = 50

export interface Captured {
  /** All of the output, or its head and tail around a line that says where the rest is. */
  text: string
  spillPath?: string
}

const isContinuation = (byte = 0): boolean => (byte & 0xc0) === 0x80

/** The longest start that ends at a line's end if one is near, and otherwise between characters. */
function headOf(bytes: Buffer): Buffer {
  let end = bytes.lastIndexOf('\n', HEAD_BYTES - 1) + 1
  if (end < HEAD_BYTES / 2) for (end = HEAD_BYTES; end > HEAD_BYTES - 3 && isContinuation(bytes[end]);) end--
  return bytes.subarray(0, end)
}

function tailOf(bytes: Buffer): Buffer {
  const tail = bytes.subarray(-TAIL_BYTES)
  let start = tail.subarray(0, TAIL_BYTES / 2).indexOf('\n') + 1
  if (start === 0) while (start < 3 && isContinuation(tail[start])) start++
  return tail.subarray(start)
}

/** Without colours and NULs, and with only the last state of a line that a progress bar kept rewriting. */
function readable(bytes: Buffer): string {
  const text = stripVTControlCharacters(bytes.toString()).replaceAll('\0', '')
  if (!text.includes('\r')) return text
  return text
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
}

class Spill {
  readonly path: string
  #file?: fs.FileHandle
  #bytes = 0
  #problem?: string

  constructor(folder: string) {
    this.path = path.join(folder, `output-${crypto.randomUUID().slice(0, 8)}.log`)
  }

  /** A full disk must not fail the command: the model still gets the head and the tail. */
  async append(chunk: Buffer): Promise<void> {
    if (this.#bytes >= MAX_SPILL_BYTES) this.#problem ??= 'the limit is 1 GB'
    if (this.#problem) return
    try {
      if (!this.#file) await fs.mkdir(path.dirname(this.path), { recursive: true, mode: 0o700 })
      this.#file ??= await fs.open(this.path, 'wx', 0o600)
      await this.#file.writeFile(chunk)
      this.#bytes += chunk.length
    } catch (error) {
      this.#problem = describeError(error).message
    }
  }

  async close(): Promise<string> {
    await this.#file?.close()
    if (!this.#problem) return `The whole output is in ${this.path}: search it, or read a range.`
    return `Only the first ${this.#bytes} bytes could be saved in ${this.path} (${this.#problem}).`
  }
}

/** Reads a stream to its end in bounded memory, showing it live. `spillFolder` is asked for only if it is needed. */
export async function captureOutput(
  output: Readable,
  spillFolder: () => string,
  show: (text: string) => void,
): Promise<Captured> {
  let kept: Buffer[] = []
  let total = 0
  let overflow: { head: Buffer; spill: Spill } | undefined
  let shown = 0
  let decoder = new StringDecoder()

  const timer = setInterval(() => {
    if (shown === total) return
    const isBehind = total - shown > TAIL_BYTES
    if (isBehind) decoder = new StringDecoder()
    const recent = Buffer.concat(kept)
    show(isBehind ? `\n…\n${decoder.write(tailOf(recent))}` : decoder.write(recent.subarray(shown - total)))
    shown = total
  }, LIVE_INTERVAL_MS)

  try {
    for await (const chunk of output as AsyncIterable<Buffer>) {
      kept.push(chunk)
      total += chunk.length
      if (total <= HEAD_BYTES + TAIL_BYTES) continue
      const unsaved = overflow ? chunk : Buffer.concat(kept)
      overflow ??= { head: headOf(unsaved), spill: new Spill(spillFolder()) }
      kept = [(chunk.length >= TAIL_BYTES ? chunk : Buffer.concat(kept)).subarray(-TAIL_BYTES)]
      await overflow.spill.append(unsaved)
    }
  } finally {
    clearInterval(timer)
  }
  if (!overflow) return { text: readable(Buffer.concat(kept)) }
  const { head, spill } = overflow
  const tail = tailOf(Buffer.concat(kept))
  const locator = `[${total - head.length - tail.length} of ${total} bytes left out. ${await spill.close()}]`
  return { text: `${readable(head).replace(/\n$/, '')}\n${locator}\n${readable(tail)}`, spillPath: spill.path }
}
