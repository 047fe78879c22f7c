import type { ContentBlock, Message, ReplyBlock } from '#core/llm/messages'
import type { ModelInfo } from '#core/llm/model-info'

const IMAGE_TOKENS = 2000
const FRAMING_TOKENS = 8
const NEAR_LIMIT = 0.85

/** An estimate for any tokenizer: four ASCII characters make a token, and so does any other single character. */
export function textTokens(text: string): number {
  const wide = text.replaceAll(/\p{ASCII}+/gu, '').length
  return Math.ceil((text.length - wide) / 4) + wide
}

export function blockTokens(block: ContentBlock | ReplyBlock): number {
  if (block.type === 'image') return IMAGE_TOKENS
  return block.type === 'tool-call' ? FRAMING_TOKENS + textTokens(block.arguments) : textTokens(block.text)
}

export const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0)

const sizes = new WeakMap<Message, number>()

export function tokensOf(message: Message): number {
  if (!sizes.has(message)) sizes.set(message, FRAMING_TOKENS + sum(message.content.map(blockTokens)))
  return sizes.get(message)!
}

/** The start and the end of `text`, in about `tokens` tokens, around a note on what is missing. */
export function clip(text: string, tokens: number, note = ''): string {
  const size = textTokens(text)
  if (size <= tokens) return text
  const half = Math.max(1, Math.floor((text.length * tokens) / size / 2))
  const gap = `\n[${text.length - 2 * half} characters left out to fit the context${note}]\n`
  return (text.slice(0, half) + gap + text.slice(-half)).toWellFormed()
}

/** The size of context at which compaction runs. It leaves room for the reply, and for error in the estimate. */
export function compactionPoint({ contextWindow, maxOutput }: Pick<ModelInfo, 'contextWindow' | 'maxOutput'>): number {
  return Math.floor((contextWindow - Math.min(maxOutput, contextWindow / 2)) * NEAR_LIMIT)
}
