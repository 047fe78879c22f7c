import * as z from 'zod/mini'
import { textOf, type ContentBlock, type ReplyBlock } from '#core/llm/messages'
import { activeBranch } from '../branch.ts'
import type { Outcome } from '../cards.ts'
import { Conversation, type Stamp } from '../conversation.ts'
import { diffHunks } from '../event-schemas.ts'
import type { Format, ImportJob } from '../job.ts'
import type { LogBuilder } from '../log-builder.ts'
import type { LogFile } from '../log-file.ts'
import { findRow, type Row } from '../rows.ts'
import {
  base64,
  blocks,
  maybe,
  maybeText,
  plainId,
  reasoning,
  textOrNote,
  timeOf,
  tokens,
  toolCall,
  usageOf,
  type Block,
} from './fields.ts'

const user = z.object({ content: blocks })
const assistant = z.object({
  id: maybeText,
  model: z.catch(z.string(), 'unknown'),
  content: blocks,
  stop_reason: maybeText,
  usage: maybe(
    z.object({
      input_tokens: tokens,
      output_tokens: tokens,
      cache_read_input_tokens: tokens,
      cache_creation_input_tokens: tokens,
    }),
  ),
})
const details = maybe(
  z.object({ agentId: plainId, type: maybeText, content: maybeText, structuredPatch: maybe(diffHunks) }),
)
const image = maybe(z.object({ data: z.string() }))
const boundary = maybe(z.object({ preservedSegment: z.object({ headUuid: z.string() }) }))
const queuedPrompt = maybe(z.object({ type: z.literal('queued_command'), prompt: blocks }))

/** Rows in the person's name that Claude Code wrote. */
const WRAPPED = /^<(local-command-\w+|command-\w+|bash-\w+|task-notification|system-reminder)>/
const STOPPED = /^\[Request interrupted by user/

const isMessage = (row: Row): boolean =>
  (row.type === 'user' || row.type === 'assistant') && 'uuid' in row && 'message' in row

function replyOf(block: Block): ReplyBlock | ReplyBlock[] {
  if (block.type === 'tool_use') return toolCall(block.id, block.name, block.input)
  return block.type === 'thinking' ? reasoning(block.thinking) : { type: 'text', text: block.text ?? '' }
}

function diffOf(detail: z.infer<typeof details>): Outcome['diff'] {
  if (detail?.type !== 'create') return detail?.structuredPatch && { created: false, hunks: detail.structuredPatch }
  const lines = (detail.content ?? '')
    .replace(/\n$/, '')
    .split('\n')
    .map((line) => `+${line}`)
  return { created: true, hunks: [{ oldStart: 0, newStart: 1, lines }] }
}

async function readReply(talk: Conversation, row: Row, stamp: Stamp): Promise<void> {
  const { id, model, content, stop_reason: stop, usage: used } = assistant.parse(row.message)
  const reply = content.flatMap(replyOf)
  if (row.isApiErrorMessage)
    return talk.endTurn({ outcome: 'failed', error: { code: 'PROVIDER_ERROR', message: textOf(reply) } }, stamp.time)
  const usage =
    used &&
    usageOf(used.input_tokens, used.output_tokens, used.cache_read_input_tokens, used.cache_creation_input_tokens)
  await talk.reply(
    { id, content: reply, model: { provider: 'anthropic', id: model }, usage, cutOff: stop === 'max_tokens' },
    stamp,
  )
}

async function readLog(file: LogFile, job: ImportJob, parent?: LogBuilder): Promise<LogBuilder | undefined> {
  const first = await findRow(file, isMessage, job.signal)
  if (!first) return undefined
  const talk = new Conversation(
    job.open({ cwd: maybeText.parse(first.cwd), createdAt: timeOf(first.timestamp) }, parent),
  )
  const isAside = (row: Row): boolean => Boolean(row.isSidechain) !== Boolean(first.isSidechain)
  // A row with no parent opens a compacted history, or follows /clear: either way it goes on from the row before.
  const link = (row: Row): { id: unknown; parent: unknown } => ({
    id: !isAside(row) && row.uuid,
    parent: row.parentUuid ?? undefined,
  })
  const branch = await activeBranch(file, link, job.signal)
  const [seen, rewound] = [new Set<unknown>(), new Set<unknown>()]
  let keep: string | undefined
  let named = false

  const contentOf = (list: Block[]): ContentBlock[] =>
    list.map((block) => {
      const source = block.type === 'image' ? image.parse(block.source) : undefined
      return source ? job.cargo.image(base64(source.data)) : textOrNote(block)
    })

  async function readChild(agentId: string, callId: string): Promise<void> {
    const folder = parent ? '' : `${plainId.parse(first!.sessionId)}/subagents/`
    const [childFile] = job.isNew(agentId) ? await file.near(`${folder}agent-${agentId}.jsonl`) : []
    const child = childFile && (await readLog(childFile, job, talk.log))
    if (child) await talk.child(child, callId)
  }

  async function readUser(row: Row, stamp: Stamp): Promise<void> {
    const all = user.parse(row.message).content
    const detail = details.parse(row.toolUseResult)
    for (const block of all.filter(({ type }) => type === 'tool_result')) {
      const callId = z.string().parse(block.tool_use_id)
      if (detail?.agentId) await readChild(detail.agentId, callId)
      const content = contentOf(blocks.parse(block.content ?? []))
      talk.result(callId, { content, failed: block.is_error === true, diff: diffOf(detail) }, stamp)
    }
    const content = contentOf(all.filter(({ type }) => type !== 'tool_result'))
    if (content.length === 0) return
    if (row.isCompactSummary) return talk.summarise(content, { keep }, stamp)
    if (STOPPED.test(textOf(content))) return talk.endTurn({ outcome: 'cancelled' }, stamp.time)
    const isWrapped = content.every((block) => block.type === 'text' && WRAPPED.test(block.text))
    return row.isMeta || isWrapped ? talk.note(content, 'Note from Claude Code', stamp) : talk.prompt(content, stamp)
  }

  await job.each(file, (row) => {
    const title = row.type === 'custom-title' ? row.customTitle : row.type === 'ai-title' && !named && row.aiTitle
    named ||= row.type === 'custom-title'
    if (title && title !== talk.log.summary.title) return talk.log.add('session/titled', { title })
    if (!row.uuid || isAside(row) || seen.size === seen.add(row.uuid).size) return undefined
    // The results of parallel calls hang off the branch, so only a prompt off it starts what was rewound.
    const isPrompt =
      row.type === 'user' && !row.isMeta && !user.parse(row.message).content.some(({ type }) => type === 'tool_result')
    if (!branch.has(row.uuid) && (isPrompt || rewound.has(row.parentUuid))) return rewound.add(row.uuid)
    const stamp = { time: timeOf(row.timestamp), key: maybeText.parse(row.uuid) }
    if (row.subtype === 'compact_boundary') keep = boundary.parse(row.compactMetadata)?.preservedSegment.headUuid
    const queued = queuedPrompt.parse(row.attachment)
    if (queued) return talk.note(contentOf(queued.prompt), 'Message sent during the turn', stamp)
    return row.type === 'user' ? readUser(row, stamp) : row.type === 'assistant' && readReply(talk, row, stamp)
  })
  await talk.endTurn()
  if (rewound.size > 0) job.notes.push(`Only the current branch was imported. Rows that were rewound: ${rewound.size}.`)
  return talk.log
}

export const claudeCode: Format = { recognises: isMessage, read: readLog }
