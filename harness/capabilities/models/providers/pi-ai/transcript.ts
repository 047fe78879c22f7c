import { createHash, type Hash } from 'node:crypto'
import type * as Pi from '@earendil-works/pi-ai'
import type { LlmRequest } from '#core/llm/llm'
import type { AssistantMessage, ContentBlock, Message, RequestHeader } from '#core/llm/messages'
import type { ModelAccess } from '../../model-access.ts'
import {
  LOST_IMAGE,
  portableArguments,
  portableId,
  portableName,
  UNSEEN_IMAGE,
  wellFormedJson,
} from '../../portable.ts'

const NO_USAGE: Pi.Usage = {
  input: 0,
  output: 0,
  cacheRead: 0,
  cacheWrite: 0,
  totalTokens: 0,
  cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 },
}

/**
 * A history in pi-ai's form, extended step by step.
 *
 * Claude refuses a thinking block if anything before it has changed. So each reply is logged with the digest of what
 * was sent for it, and its thinking goes back only while the digest at that point is still the same.
 */
export class Transcript {
  readonly context: Pi.Context
  readonly #header: RequestHeader
  readonly #model: Pi.Model<Pi.Api>
  readonly #sent: Hash
  /** The ids of the calls that went back in their provider's own form. */
  readonly #nativeIds = new Set<string>()

  static readonly #known = new WeakMap<readonly Message[], Transcript>()

  static async of({ header, messages }: LlmRequest, model: Pi.Model<Pi.Api>, access: ModelAccess): Promise<Transcript> {
    const known = Transcript.#known.get(messages)
    const fits = known && known.#header === header && known.#model.input.length === model.input.length
    const transcript = fits ? known : new Transcript(header, model)
    Transcript.#known.set(messages, transcript)
    for (const message of messages.slice(transcript.context.messages.length)) {
      const converted = await transcript.#convert(message, access)
      transcript.context.messages.push(converted)
      transcript.#sent.update(JSON.stringify(converted))
    }
    return transcript
  }

  private constructor(header: RequestHeader, model: Pi.Model<Pi.Api>) {
    const opening = wellFormedJson({ systemPrompt: header.system, tools: header.tools, messages: [] })
    this.context = JSON.parse(opening) as Pi.Context
    this.#header = header
    this.#model = model
    this.#sent = createHash('sha256').update(opening)
  }

  get digest(): string {
    return this.#sent.copy().digest('base64url').slice(0, 16)
  }

  async #convert(message: Message, access: ModelAccess): Promise<Pi.Message> {
    if (message.role === 'assistant') return this.#reply(message)
    const content = await Promise.all(message.content.map((block) => this.#part(block, access)))
    if (message.role === 'user') return { role: 'user', content, timestamp: 0 }
    const { callId, name, errorCode } = message
    const toolCallId = this.#nativeIds.has(callId) ? callId : portableId(callId)
    const isError = errorCode !== undefined
    return { role: 'toolResult', toolCallId, toolName: portableName(name), content, isError, timestamp: 0 }
  }

  async #part(block: ContentBlock, access: ModelAccess): Promise<Pi.TextContent | Pi.ImageContent> {
    if (block.type === 'text') return { type: 'text', text: block.text }
    if (!this.#model.input.includes('image')) return { type: 'text', text: UNSEEN_IMAGE }
    const data = await access.readImage(block)
    return data ? { type: 'image', data, mimeType: block.mediaType } : { type: 'text', text: LOST_IMAGE }
  }

  #reply({ content, model: author, opaque }: AssistantMessage): Pi.AssistantMessage {
    const { api, provider, id, name } = this.#model
    // A reply that was cut short has no `opaque`, and goes back as plain as another model's.
    const isNative = opaque?.api === api && author.provider === provider && author.id === id
    const keepsThinking = isNative && (!/claude/i.test(id + name) || opaque.prefix === this.digest)
    const blocks = content.flatMap((block): Pi.AssistantMessage['content'] => {
      const extras = isNative && block.opaque
      if (block.type === 'text') return [{ ...extras, type: 'text', text: block.text }]
      if (block.type === 'reasoning') {
        return keepsThinking && block.opaque?.thinkingSignature
          ? [{ ...extras, type: 'thinking', thinking: block.text }]
          : []
      }
      // OpenAI's ids are two in one, and it needs both back.
      if (isNative && api.endsWith('responses')) this.#nativeIds.add(block.id)
      const callId = this.#nativeIds.has(block.id) ? block.id : portableId(block.id)
      const input = JSON.parse(portableArguments(block.arguments)) as Pi.JsonObject
      return [{ ...extras, type: 'toolCall', id: callId, name: portableName(block.name), arguments: input }]
    })
    const origin = isNative
      ? { api, provider, model: id, providerThinkingLevel: opaque.level as string | undefined }
      : { api: 'other', provider: 'other', model: 'other' }
    return { role: 'assistant', content: blocks, ...origin, usage: NO_USAGE, stopReason: 'stop', timestamp: 0 }
  }
}
