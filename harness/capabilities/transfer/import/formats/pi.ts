import * as z from 'zod/mini'
import { textBlocks, type ContentBlock, type ReplyBlock } from '#core/llm/messages'
import { activeBranch } from '../branch.ts'
import type { Cargo } from '../cargo.ts'
import { Conversation, type Stamp } from '../conversation.ts'
import type { Format } from '../job.ts'
import { findRow, type Row } from '../rows.ts'
import {
  base64,
  blocks,
  maybe,
  maybeText,
  reasoning,
  textOrNote,
  timeOf,
  tokens,
  toolCall,
  type Block,
} from './fields.ts'

const usage = z.pipe(
  z.object({
    input: tokens,
    output: tokens,
    cacheRead: tokens,
    cacheWrite: tokens,
    cost: maybe(z.object({ total: tokens })),
  }),
  z.transform(({ cost, ...counts }) => ({ ...counts, cost: cost?.total })),
)
const anyMessage = z.looseObject({ role: z.string() })
const assistant = z.object({
  content: blocks,
  provider: z.catch(z.string(), 'pi'),
  model: z.catch(z.string(), 'unknown'),
  usage: maybe(usage),
  stopReason: maybeText,
  errorMessage: maybeText,
})
const shellRun = z.object({ command: z.string(), output: z.string() })
const string = z.string()

const contentOf = (value: unknown, cargo: Cargo): ContentBlock[] =>
  blocks.parse(value).map((block) => (block.type === 'image' ? cargo.image(base64(block.data)) : textOrNote(block)))

function replyOf(block: Block): ReplyBlock | ReplyBlock[] {
  if (block.type === 'toolCall') return toolCall(block.id, block.name, block.arguments)
  return block.type === 'thinking' ? reasoning(block.thinking) : { type: 'text', text: block.text ?? '' }
}

async function readReply(talk: Conversation, message: Row, stamp: Stamp): Promise<void> {
  const { content, provider, model, usage, stopReason, errorMessage } = assistant.parse(message)
  // pi does not send these to the model again.
  if (stopReason === 'error' || stopReason === 'aborted') {
    const error = { code: 'PROVIDER_ERROR', message: errorMessage ?? 'The request failed.' }
    return talk.endTurn(stopReason === 'error' ? { outcome: 'failed', error } : { outcome: 'cancelled' }, stamp.time)
  }
  const reply = {
    content: content.flatMap(replyOf),
    model: { provider, id: model },
    usage,
    cutOff: stopReason === 'length',
  }
  await talk.reply({ ...reply, id: crypto.randomUUID() }, stamp)
}

async function readMessage(talk: Conversation, message: Row, stamp: Stamp, cargo: Cargo): Promise<void> {
  switch (message.role) {
    case 'user':
      return talk.prompt(contentOf(message.content, cargo), stamp)
    case 'assistant':
      return readReply(talk, message, stamp)
    case 'toolResult': {
      const outcome = { content: contentOf(message.content, cargo), failed: message.isError === true }
      return talk.result(string.parse(message.toolCallId), outcome, stamp)
    }
    case 'bashExecution': {
      const { command, output } = shellRun.parse(message)
      if (message.excludeFromContext) return
      return talk.note(textBlocks(`The person ran this command:\n$ ${command}\n${output}`), `Ran ${command}`, stamp)
    }
    case 'custom':
    case 'hookMessage':
      return talk.note(contentOf(message.content, cargo), 'Note from an extension', stamp)
  }
}

async function readEntry(talk: Conversation, row: Row, cargo: Cargo): Promise<unknown> {
  const stamp = { time: timeOf(row.timestamp), key: maybeText.parse(row.id) }
  if (stamp.key && row.type !== 'message') await talk.mark(stamp.key)
  switch (row.type) {
    case 'message':
      return readMessage(talk, anyMessage.parse(row.message), stamp, cargo)
    case 'custom_message':
      return readMessage(talk, { ...row, role: 'custom' }, stamp, cargo)
    case 'branch_summary':
      return talk.note(contentOf(row.summary, cargo), 'Summary of another branch', stamp)
    case 'compaction':
      return talk.summarise(
        contentOf(row.summary, cargo),
        { keep: maybeText.parse(row.firstKeptEntryId) },
        { time: stamp.time },
      )
    case 'context_edit': {
      const replacement = maybe(z.object({ content: z.unknown() })).parse(row.replacement)?.content
      return talk.rewrite(string.parse(row.targetId), contentOf(replacement ?? '[Removed.]', cargo), {
        time: stamp.time,
      })
    }
    case 'usage':
      return talk.log.add('usage/aside', { purpose: row.kind, usage: usage.parse(row.usage) })
    case 'session_info':
      return row.name && talk.log.add('session/titled', { title: row.name })
  }
}

const isHeader = (row: Row): boolean => row.type === 'session' && typeof row.timestamp === 'string'

export const pi: Format = {
  recognises: (row) => isHeader(row) || (row.type === 'message' && 'parentId' in row && 'message' in row),

  async read(file, job) {
    const first = (await findRow(file, pi.recognises))!
    const talk = new Conversation(job.open({ cwd: maybeText.parse(first.cwd), createdAt: timeOf(first.timestamp) }))
    const branch = await activeBranch(
      file,
      (row) => ({ id: !isHeader(row) && row.id, parent: row.parentId }),
      job.signal,
    )
    let others = 0
    await job.each(file, (row) => {
      // The first version of the format had no ids.
      if (row.id === undefined || branch.delete(row.id)) return readEntry(talk, row, job.cargo)
      return row.type === 'message' && others++
    })
    await talk.endTurn()
    if (others > 0) job.notes.push(`Only the current branch was imported. Messages on other branches: ${others}.`)
  },
}
