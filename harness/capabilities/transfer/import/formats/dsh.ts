import { buffer } from 'node:stream/consumers'
import * as z from 'zod/mini'
import { MAX_ATTACHMENT_BYTES } from '#capabilities/attachments/limits'
import { BridleError } from '#core/errors'
import type { ContentBlock, ReplyBlock } from '#core/llm/messages'
import type { TurnEnd } from '#core/session/events'
import { Conversation } from '../conversation.ts'
import type { Format, ImportJob } from '../job.ts'
import type { LogBuilder } from '../log-builder.ts'
import type { LogFile } from '../log-file.ts'
import { findRow, type Row } from '../rows.ts'
import {
  blocks,
  maybe,
  maybeText,
  reasoning,
  textOrNote,
  timeOf,
  tokens,
  toolCall,
  usageOf,
  type Block,
} from './fields.ts'

const header = z.object({
  version: maybe(z.number()),
  id: maybeText,
  cwd: maybeText,
  createdAt: maybe(z.number()),
  parentSession: maybeText,
  origin: maybeText,
})
const userMessage = z.object({ content: blocks, source: z.object({ kind: z.string(), form: maybeText }) })
const assistant = z.object({
  message: z.object({ content: blocks, source: z.object({ provider: z.string(), model: z.string() }) }),
  usage: maybe(
    z.object({ inputTokens: tokens, outputTokens: tokens, cacheReadTokens: tokens, cacheWriteTokens: tokens }),
  ),
})
const result = z.object({
  message: z.object({
    content: z.tuple([z.object({ toolCallId: z.string(), content: blocks, isError: maybe(z.boolean()) })]),
  }),
})
const turnEnd = z.object({
  reason: z.object({ kind: z.string(), error: maybe(z.object({ code: z.string(), message: z.string() })) }),
})
const todos = z.object({ todos: z.array(z.object({ content: z.string(), status: z.string() })) })
const replaced = maybe(z.object({ start: z.int(), end: z.int() }))
const imageRef = maybe(z.object({ attachmentId: z.string().check(z.regex(/^sha256:[\da-f]{64}$/)) }))

type Header = z.infer<typeof header> & { file: LogFile }

/** Messages that belong to DSH's own prompt. */
const SET_UP = new Set<unknown>(['instructions', 'catalog', 'snapshot'])
const OUTCOMES = new Map<string, TurnEnd['outcome']>([
  ['completed', 'completed'],
  ['aborted', 'cancelled'],
  ['interrupted', 'interrupted'],
])

const isHeader = (row: Row): boolean => row.type === 'session' && 'delegationDepth' in row
const isRow = (row: Row): boolean => isHeader(row) || 'surfaceOp' in row

function replyOf(block: Block): ReplyBlock | ReplyBlock[] {
  if (block.type === 'tool-call') return toolCall(block.id, block.name, block.arguments)
  return block.type === 'reasoning' ? reasoning(block.text) : { type: 'text', text: block.text ?? '' }
}

/** Images are in an exported archive, or in DSH's home. */
async function contentOf(list: Block[], file: LogFile, job: ImportJob): Promise<ContentBlock[]> {
  const content: ContentBlock[] = []
  for (const block of list) {
    const hash = block.type === 'image' && imageRef.parse(block.attachment)?.attachmentId.slice(-64)
    const [image] = hash ? await file.near(`{media/sha256?${hash}.*,../../../attachments/v1/objects/*/${hash}}`) : []
    const fits = image && image.size <= MAX_ATTACHMENT_BYTES
    content.push(fits ? job.cargo.image(await buffer(await image.open())) : textOrNote(block))
  }
  return content
}

async function readEvent(talk: Conversation, row: Row, file: LogFile, job: ImportJob): Promise<unknown> {
  const stamp = { time: timeOf(row.time), key: JSON.stringify(row.seq) }
  const range = replaced.parse(row.surfaceOp)
  switch (row.type) {
    case 'user/message': {
      const { source, ...message } = userMessage.parse(row.data)
      if (!range && SET_UP.has(source.form)) return talk.mark(stamp.key)
      const content = await contentOf(message.content, file, job)
      if (range) return talk.summarise(content, { from: String(range.start), to: String(range.end) }, stamp)
      return source.kind === 'user' ? talk.prompt(content, stamp) : talk.note(content, 'Note from DSH', stamp)
    }
    case 'assistant/message': {
      const { message, usage: used } = assistant.parse(row.data)
      const model = { provider: message.source.provider, id: message.source.model }
      const usage = used && usageOf(used.inputTokens, used.outputTokens, used.cacheReadTokens, used.cacheWriteTokens)
      return talk.reply({ id: stamp.key, content: message.content.flatMap(replyOf), model, usage }, stamp)
    }
    case 'tool/result': {
      const [{ toolCallId, isError: failed, ...block }] = result.parse(row.data).message.content
      const content = await contentOf(block.content, file, job)
      return range
        ? talk.rewrite(String(range.start), content, stamp)
        : talk.result(toolCallId, { content, failed }, stamp)
    }
    case 'turn/end': {
      const { kind, error } = turnEnd.parse(row.data).reason
      return talk.endTurn({ outcome: OUTCOMES.get(kind) ?? 'failed', error }, stamp.time)
    }
    case 'session/title':
      return talk.log.add('session/titled', row.data)
    case 'todo/write': {
      const items = todos.parse(row.data).todos.map(({ content: text, status }) => ({
        text,
        status: status === 'completed' ? 'done' : status === 'in_progress' ? 'active' : 'pending',
      }))
      return talk.log.add('todos/changed', { items })
    }
  }
}

async function readLog(own: Header, subagents: Header[], job: ImportJob, parent?: LogBuilder): Promise<LogBuilder> {
  if (own.version)
    throw new BridleError(
      'NEWER_FORMAT',
      `${own.file.name} has DSH's format ${own.version}. This Bridle reads format 0.`,
    )
  const talk = new Conversation(job.open(own, parent))
  const waiting = subagents.filter(({ id = '', parentSession }) => parentSession === own.id && job.isNew(id))
  const claimed = new Set<string>()

  /** A parent's log does not name its subagents, so each goes to the call that was open when it began. */
  async function readChildren(until: number): Promise<void> {
    while (waiting.length > 0 && (waiting[0]!.createdAt ?? 0) <= until) {
      const calls = talk.openCalls.filter(({ name }) => /^(subagent|workflow|ralph|run_code)/.test(name))
      const callId = (calls.find(({ id }) => !claimed.has(id)) ?? calls[0])?.id
      claimed.add(callId ?? '')
      await talk.child(await readLog(waiting.shift()!, subagents, job, talk.log), callId)
    }
  }

  await job.each(own.file, async (row) => {
    if (row.type === 'tool/result') await readChildren(timeOf(row.time) ?? 0)
    await readEvent(talk, row, own.file, job)
  })
  await readChildren(Infinity)
  await talk.endTurn()
  return talk.log
}

export const dsh: Format = {
  recognises: isRow,

  async read(file, job) {
    const subagents: Header[] = []
    const isInPlace = file.name.startsWith('session.jsonl')
    for (const other of isInPlace ? await file.near('{subagents,..}/*/session.jsonl*') : []) {
      // Someone else's damaged log is no reason to stop.
      const first = await findRow(other, () => true, job.signal).catch(() => undefined)
      if (first?.origin === 'subagent') subagents.push({ ...header.parse(first), file: other })
    }
    subagents.sort((a, b) => (a.createdAt ?? 0) - (b.createdAt ?? 0))
    const first = (await findRow(file, isRow))!
    return readLog({ ...header.parse({ createdAt: first.time, ...first }), file }, subagents, job)
  },
}
