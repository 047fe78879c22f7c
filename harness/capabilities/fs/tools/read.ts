import { isUtf8 } from 'node:buffer'
import { createHash } from 'node:crypto'
import * as z from 'zod/mini'
import { BridleError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { textBlocks } from '#core/llm/messages'
import { defineTool, type Tool, type ToolCall } from '#core/tools/tool'
import { seenFiles } from '../events.ts'
import { MAX_CHANGE_BYTES } from '../fs.ts'
import { encodingOf, type Encoding } from '../text/encoding.ts'
import { numberLines, splitLines } from '../text/lines.ts'
import { Page } from '../text/page.ts'
import { optionalText, pathArguments, shownPath } from './common.ts'

type Services = Pick<Context, 'fs' | 'attachments'>

const FOR_MODEL = { lines: 2000, characters: 60_000, columns: 2000 }
/** What a program reads does not fill the model's window, and a cut would corrupt its data. */
const FOR_PROGRAM = { lines: Infinity, characters: 8_000_000, columns: Infinity }
const SNIFFED_BYTES = 8000

const Input = z.object({
  ...pathArguments,
  offset: z.optional(z.int().check(z.describe('First line, from 1'))),
  limit: z.optional(z.int().check(z.positive())),
  encoding: optionalText,
})
const Output = z.object({
  path: z.string(),
  content: z.string(),
  firstLine: z.int(),
  lastLine: z.int(),
  totalLines: z.optional(z.int()),
  truncated: z.boolean(),
  encoding: z.optional(z.string()),
  image: z.optional(z.object({ attachment: z.string(), mediaType: z.string() })),
})
type Output = z.infer<typeof Output>

/** Checks UTF-8 a chunk at a time, holding back a character that may go on in the next. No argument ends it. */
function utf8Checker(): (chunk?: Buffer) => boolean {
  let held: Buffer = Buffer.alloc(0)
  return (chunk) => {
    if (!chunk) return isUtf8(held)
    const bytes = held.length > 0 ? Buffer.concat([held, chunk]) : chunk
    const lead = bytes.subarray(-3).findLastIndex((byte) => byte >= 0xc0)
    const whole = lead < 0 ? bytes.length : Math.max(0, bytes.length - 3) + lead
    held = bytes.subarray(whole)
    return isUtf8(bytes.subarray(0, whole))
  }
}

async function readBinary({ fs, attachments }: Services, call: ToolCall, file: string): Promise<Output> {
  const path = shownPath(call.agent, file)
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of fs.read(call, file)) {
    if ((size += chunk.length) > MAX_CHANGE_BYTES) break
    chunks.push(chunk)
  }
  const image = size <= MAX_CHANGE_BYTES && (await attachments.image(Buffer.concat(chunks)))
  if (image) return { path, content: '', firstLine: 0, lastLine: 0, truncated: false, image }
  throw new BridleError(
    'BINARY_FILE',
    `${path} is not text: it has NUL bytes. If it is text after all, name its encoding, such as utf-16le.`,
  )
}

async function read(services: Services, input: z.infer<typeof Input>, call: ToolCall): Promise<Output> {
  const { fs } = services
  const { agent } = call
  const file = fs.locate(call, input.path, 'read')
  const named = input.encoding || agent.session.project(seenFiles).get(file)?.encoding
  const limits = call.parentId ? FOR_PROGRAM : FOR_MODEL
  const page = new Page(Math.max(1, input.offset ?? 1), { ...limits, lines: input.limit ?? limits.lines })
  const [hash, checkUtf8] = [createHash('sha256'), utf8Checker()]
  let encoding: Encoding | undefined
  let decode: ReturnType<Encoding['decoder']> | undefined
  let [size, isValid] = [0, true]
  for await (const chunk of fs.read(call, file)) {
    encoding ??= await encodingOf(chunk, named)
    if (size === 0 && !named && !encoding.bomLength && chunk.subarray(0, SNIFFED_BYTES).includes(0)) {
      return readBinary(services, call, file)
    }
    page.add((decode ??= encoding.decoder())(chunk))
    hash.update(chunk)
    isValid &&= encoding.name !== 'utf-8' || checkUtf8(chunk)
    size += chunk.length
    // The rest matters only for the version, and a file this large cannot be changed.
    if (size > MAX_CHANGE_BYTES && page.isFull) break
  }
  page.add(decode?.() ?? '')
  const { totalLines, ...shown } = page.end()
  if (shown.firstLine > Math.max(1, totalLines)) {
    throw new BridleError('INVALID_ARGS', `offset is past the end: the file has ${totalLines} lines.`)
  }
  const isWhole = size <= MAX_CHANGE_BYTES
  if (isWhole) agent.session.append('fs/seen', { path: file, version: hash.digest('hex'), encoding: named })
  return {
    path: shownPath(agent, file),
    ...shown,
    totalLines: isWhole || !page.isFull ? totalLines : undefined,
    encoding: isValid && (!isWhole || checkUtf8()) ? (encoding?.name ?? 'utf-8') : undefined,
  }
}

function render({
  path,
  content,
  firstLine,
  lastLine,
  totalLines,
  encoding,
  image,
}: Output): ReturnType<Tool['render']> {
  if (image) return [...textBlocks(`${path} is an image.`), { type: 'image', ...image }]
  if (totalLines === 0) return '[The file is empty.]'
  const parts = [numberLines(splitLines(content).slice(0, lastLine - firstLine + 1), firstLine)]
  if (lastLine !== totalLines) {
    parts.push(`[Lines ${firstLine}-${lastLine} of ${totalLines ?? 'many'}. Go on with offset ${lastLine + 1}.]`)
  }
  if (!encoding) {
    parts.push('[Not UTF-8: bytes shown as \uFFFD are kept by edits. If you know the encoding, pass it to see them.]')
  } else if (encoding !== 'utf-8') parts.push(`[Encoding: ${encoding}. Changes keep it.]`)
  return parts.join('\n')
}

export const readTool = (services: Services): Tool =>
  defineTool({
    name: 'read',
    description:
      'Read a file as numbered lines, up to 2000 at a time, or view an image. Paths are relative to the project, or absolute. Prefer this to cat.',
    input: Input,
    output: Output,
    card: 'read',
    title: ({ path }) => path,
    parallel: () => true,
    execute: (input, call) => read(services, input, call),
    render,
    view: ({ path, firstLine, lastLine }) => ({ card: 'read', path, firstLine, lastLine }),
  })
