import { textBlocks, textOf, type Message } from '#core/llm/messages'
import { clip, sum, tokensOf } from '../tokens.ts'

/** What is left of an old tool result. */
const STUB_TOKENS = 100

/** Shares of the room: for the recent messages that stay as they are, and at most for the last exchange. */
const RECENT = 0.2
const LAST_RESULTS = 0.35
const LAST_EXCHANGE = 0.5

const sizeOf = (messages: Message[]): number => sum(messages.map(tokensOf))

function shortenResult(message: Message, tokens: number): Message {
  if (message.role !== 'tool' || tokensOf(message) <= tokens + STUB_TOKENS) return message
  const images = message.content.some(({ type }) => type === 'image') ? '\n[Image left out to fit the context]' : ''
  const text = clip(textOf(message.content), tokens, '; ask again for the part that you need')
  return { ...message, content: textBlocks(text + images) }
}

/** The oldest place from which the rest fits, or else the start of the last exchange. Never at a tool result. */
function recentStart(messages: Message[], budget: number): number {
  let start = messages.findLastIndex((message) => message.role !== 'tool' && !('key' in message && message.key))
  for (let index = messages.length - 1, size = 0; index >= 0; index--) {
    size += tokensOf(messages[index]!)
    if (size > budget) break
    if (messages[index]!.role !== 'tool') start = Math.min(start, index)
  }
  return Math.max(0, start)
}

/** The same messages, with old tool results cut to stubs, and where the recent ones begin. */
export function prune(messages: Message[], room: number): { pruned: Message[]; recentFrom: number } {
  const start = recentStart(messages, room * RECENT)
  const older = messages.slice(0, start).map((message) => shortenResult(message, STUB_TOKENS))
  let recent = messages.slice(start)
  const results = recent.filter(({ role }) => role === 'tool')
  if (sizeOf(results) > room * LAST_RESULTS) {
    const share = Math.max(STUB_TOKENS, (room * LAST_RESULTS) / results.length)
    recent = recent.map((message) => shortenResult(message, share))
  }
  return { pruned: [...older, ...recent], recentFrom: sizeOf(recent) > room * LAST_EXCHANGE ? messages.length : start }
}
