import * as z from 'zod/mini'
import { textBlocks, textOf, type ContentBlock, type ReplyBlock } from '#core/llm/messages'
import { parseJson } from '../cards.ts'
import { Conversation, type Stamp } from '../conversation.ts'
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
} from './fields.ts'

const record = z.record(z.string(), z.unknown())
const meta = z.catch(z.object({ cwd: maybeText, model_provider: maybeText }), {
  cwd: undefined,
  model_provider: undefined,
})
const tokenCount = maybe(
  z.object({
    last_token_usage: z.object({ input_tokens: tokens, cached_input_tokens: tokens, output_tokens: tokens }),
  }),
)
const spawned = maybe(z.pipe(parseJson, z.object({ agent_id: plainId })))
const compactionOutput = z.object({ compaction_output: z.literal(true) })
const itemKinds = maybe(z.object({ content_item_kinds: z.array(z.string()) }))

/** Codex's own prompt, some of which it sends in the person's name. Older logs do not mark it. */
const SET_UP = /^(<(environment_context|user_instructions)>|# AGENTS\.md instructions)/

const isRow = (row: Row): boolean => (row.type === 'session_meta' || row.type === 'response_item') && 'payload' in row

function replyOf(item: Row): ReplyBlock[] | undefined {
  const texts = (value: unknown): string => textOf(blocks.parse(value ?? []).map(textOrNote))
  switch (item.type) {
    case 'reasoning':
      return reasoning(texts(item.content) || texts(item.summary))
    case 'message':
      return item.role === 'assistant' ? textBlocks(texts(item.content)) : undefined
    case 'function_call':
      return [toolCall(item.call_id, item.name, item.arguments)]
    case 'custom_tool_call':
      return [toolCall(item.call_id, item.name, { input: item.input })]
    case 'local_shell_call':
      return [toolCall(item.call_id, 'shell', item.action)]
    default:
      return undefined
  }
}

/** Who wrote a message that is not the model's. */
function authorOf(item: Row): 'person' | 'program' | 'prompt' {
  const [opening] = blocks.parse(item.content)
  if (item.role !== 'user' || SET_UP.test(opening?.text ?? '')) return 'prompt'
  const kinds = itemKinds.parse(item.internal_chat_message_metadata_passthrough)?.content_item_kinds
  return !kinds || kinds.some((kind) => kind.startsWith('user.')) ? 'person' : 'program'
}

async function readLog(file: LogFile, job: ImportJob, parent?: LogBuilder): Promise<LogBuilder | undefined> {
  const first = await findRow(file, isRow, job.signal)
  if (!first) return undefined
  const { cwd, model_provider: provider = 'openai' } = meta.parse(first.payload)
  const talk = new Conversation(job.open({ cwd, createdAt: timeOf(first.timestamp) }, parent))
  let model = { provider, id: 'unknown' }

  const contentOf = (value: unknown): ContentBlock[] =>
    blocks.parse(value).map((block) => {
      const url = maybeText.parse(block.image_url)
      return url?.startsWith('data:') ? job.cargo.image(base64(url.slice(url.indexOf(',') + 1))) : textOrNote(block)
    })

  /** A subagent's log is in the folder of the day when it started. */
  async function readChild(id: string, callId: string): Promise<void> {
    const name = `rollout-*-${id}.jsonl*`
    const [childFile] = job.isNew(id) ? await file.near(`{.,../../../[0-9][0-9][0-9][0-9]/*/*}/${name}`) : []
    const child = childFile && (await readLog(childFile, job, talk.log))
    if (child) await talk.child(child, callId)
  }

  async function readItem(item: Row, stamp: Stamp): Promise<void> {
    const content = replyOf(item)
    if (content) return talk.reply({ content, model }, stamp)
    if (item.type === 'function_call_output' || item.type === 'custom_tool_call_output') {
      const callId = z.string().parse(item.call_id)
      const isSpawn = talk.openCalls.some(({ id, name }) => id === callId && name === 'spawn_agent')
      const childId = isSpawn && spawned.parse(item.output)?.agent_id
      if (childId) await readChild(childId, callId)
      return talk.result(callId, { content: contentOf(item.output) }, stamp)
    }
    const author = item.type === 'message' && authorOf(item)
    if (author === 'person') await talk.prompt(contentOf(item.content), stamp)
    if (author === 'program') await talk.note(contentOf(item.content), 'Note from Codex', stamp)
  }

  async function readEvent(event: Row, { time }: Stamp): Promise<void> {
    if (event.type === 'task_complete') await talk.endTurn(undefined, time)
    if (event.type === 'turn_aborted') await talk.endTurn({ outcome: 'cancelled' }, time)
    const used = event.type === 'token_count' && tokenCount.parse(event.info)?.last_token_usage
    if (used)
      talk.charge(
        usageOf(
          Math.max(0, used.input_tokens - used.cached_input_tokens),
          used.output_tokens,
          used.cached_input_tokens,
          0,
        ),
      )
  }

  /** A summary that OpenAI made is encrypted, so no other model can read it. The whole history then stays. */
  async function readCompaction({ message, replacement_history: history }: Row, stamp: Stamp): Promise<void> {
    if (!message) return
    const kept = z
      .array(record)
      .parse(history ?? [])
      .filter((item) => item.type === 'message' && authorOf(item) === 'person')
    const requests = kept.flatMap((item) => contentOf(item.content)).filter((block) => textOf([block]) !== message)
    await talk.summarise([...contentOf(message), ...requests.slice(-100)], {}, stamp)
  }

  await job.each(file, (row) => {
    const stamp = { time: timeOf(row.timestamp) }
    if (row.type === 'turn_context')
      model = { provider, id: maybeText.parse(record.parse(row.payload).model) ?? model.id }
    if (row.type === 'event_msg') return readEvent(record.parse(row.payload), stamp)
    if (row.type === 'compacted') return readCompaction(record.parse(row.payload), stamp)
    return (
      row.type === 'response_item' &&
      !compactionOutput.safeParse(row.metadata).success &&
      readItem(record.parse(row.payload), stamp)
    )
  })
  await talk.endTurn()
  return talk.log
}

export const codex: Format = { recognises: isRow, read: readLog }
