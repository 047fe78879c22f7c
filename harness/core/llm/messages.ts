export interface TextBlock {
  type: 'text'
  text: string
  /** Set when the text stands for an attached file: the SHA-256 of its bytes, and its name. */
  attachment?: string
  name?: string
}

export interface ImageBlock {
  type: 'image'
  /** The SHA-256 of the bytes, which are stored outside the log. */
  attachment: string
  mediaType: string
}

interface ReasoningBlock {
  type: 'reasoning'
  text: string
}

export interface ToolCallBlock {
  type: 'tool-call'
  id: string
  name: string
  /** Exactly as the model wrote them, so not always JSON. */
  arguments: string
}

export type ContentBlock = TextBlock | ImageBlock

/** What an adapter needs to send a reply back as it came, such as signatures. It means nothing to any other model. */
export type Opaque = Record<string, unknown>

export type ReplyBlock = (TextBlock | ReasoningBlock | ToolCallBlock) & { opaque?: Opaque }

export interface UserMessage {
  role: 'user'
  id: string
  content: ContentBlock[]
  /** `person` for what a person typed; otherwise the plugin that speaks. */
  source: string
  /** A line that stands for the message in the UI when no person wrote it. */
  label?: string
  /** Set on context: a later message with the same key supersedes this one. */
  key?: string
}

export interface AssistantMessage {
  role: 'assistant'
  content: ReplyBlock[]
  model: ModelRef
  opaque?: Opaque
}

export interface ToolMessage {
  role: 'tool'
  callId: string
  name: string
  content: ContentBlock[]
  /** Present when the call failed. */
  errorCode?: string
}

export type Message = UserMessage | AssistantMessage | ToolMessage

export interface ModelRef {
  provider: string
  id: string
  /** One of the model's own `efforts`. */
  effort?: string
}

export interface Usage {
  /** Input tokens that were neither read from the cache nor written to it. */
  input: number
  cacheRead: number
  cacheWrite: number
  output: number
  /** US dollars, where the price is known. */
  cost?: number
}

export type FinishReason = 'stop' | 'tool-calls' | 'length' | 'cancelled'

export interface ToolSchema {
  name: string
  description: string
  parameters: Record<string, unknown>
}

/** Everything in a request but its messages. */
export interface RequestHeader {
  model: ModelRef
  system: string
  tools: ToolSchema[]
}

export function textBlocks(text: string): TextBlock[] {
  return [{ type: 'text', text }]
}

export function textOf(content: readonly (ContentBlock | ReplyBlock)[]): string {
  return content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n')
}

export function userMessage(
  content: string | ContentBlock[],
  origin: Partial<Pick<UserMessage, 'source' | 'label' | 'key'>> = {},
): UserMessage {
  const blocks = typeof content === 'string' ? textBlocks(content) : content
  return { role: 'user', id: crypto.randomUUID(), content: wellFormed(blocks), source: 'person', ...origin }
}

/** Providers reject a lone surrogate, and one in the history would fail every later request. */
export function wellFormed(content: ContentBlock[]): ContentBlock[] {
  return content.map((block) => (block.type === 'text' ? { ...block, text: block.text.toWellFormed() } : block))
}
