import type { ContentBlock, Message } from '#core/llm/messages'
import { SUMMARY_SOURCE } from '../meter.ts'
import { blockTokens, clip, sum } from '../tokens.ts'

/** Shares of the room: for all quotes, and at most for the first and last requests, which always stay. */
const ALL_QUOTES = 0.25
const ENDS = 0.45

const quote = (block: ContentBlock): ContentBlock =>
  block.type === 'text' ? { ...block, text: `<request>\n${block.text}\n</request>` } : block

/** What was asked: the first message, the person's messages and, of a subagent, its parent's. */
function requestsIn(messages: Message[]): ContentBlock[] {
  const first = messages.find((message) => message.role === 'user' && !message.key)
  const blocks = messages.flatMap((message) => {
    if (message.role !== 'user') return []
    // An earlier summary is one block, followed by its own quotes.
    if (message.source === SUMMARY_SOURCE) return message.content.slice(1)
    return ['person', 'parent'].includes(message.source) || message === first ? message.content.map(quote) : []
  })
  const keyOf = (block: ContentBlock): string => (block.type === 'text' ? block.text : block.attachment)
  const lastUse = new Map(blocks.map((block, index) => [keyOf(block), index]))
  return blocks.filter((block, index) => index === 0 || lastUse.get(keyOf(block)) === index)
}

/** The requests to carry over word for word. Where they do not all fit, the longest go: rules are short, logs are not. */
export function quotesOf(messages: Message[], room: number): ContentBlock[] {
  const blocks = requestsIn(messages)
  const typed = blocks.filter((block) => !block.attachment)
  const ends = new Set([...typed.slice(0, 1), ...typed.slice(-1)])
  const kept = new Map<ContentBlock, ContentBlock>()
  const shortestFirst = (list: ContentBlock[]): ContentBlock[] => list.sort((a, b) => blockTokens(a) - blockTokens(b))
  for (const block of shortestFirst([...ends])) {
    const share = (room * ENDS - sum([...kept.values()].map(blockTokens))) / (ends.size - kept.size)
    kept.set(block, block.type === 'text' ? { ...block, text: clip(block.text, share) } : block)
  }
  let left = Math.max(room * ALL_QUOTES - sum([...kept.values()].map(blockTokens)), room * (ALL_QUOTES / 4))
  for (const block of shortestFirst(blocks.filter((each) => !ends.has(each)).reverse())) {
    left -= blockTokens(block)
    if (left >= 0) kept.set(block, block)
  }
  return blocks.flatMap((block) => kept.get(block) ?? [])
}
