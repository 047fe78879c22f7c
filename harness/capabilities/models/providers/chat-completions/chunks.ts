import type { FinishReason } from '#core/llm/messages'
import type { Reply } from '#core/llm/reply'

interface CallDelta {
  index?: number
  id?: string | null
  function?: { name?: string | null; arguments?: string | object | null }
}

export interface Chunk {
  choices?: {
    delta?: {
      content?: string | null
      reasoning_content?: string | null
      /** Ollama's and vLLM's name for it. */
      reasoning?: string | null
      tool_calls?: CallDelta[] | null
    }
    finish_reason?: string | null
  }[]
  usage?: {
    prompt_tokens?: number
    completion_tokens?: number
    prompt_cache_hit_tokens?: number
    prompt_tokens_details?: { cached_tokens?: number } | null
  } | null
  error?: unknown
}

const textIn = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined)
const countIn = (value: unknown): number => (Number.isSafeInteger(value) ? Math.max(0, value as number) : 0)

/** Reads the chunks of one stream into a reply. */
export class ChunkReader {
  /** As the server put it. */
  finishReason?: string
  readonly #reply: Reply
  readonly #calls = new Map<number | undefined, { key: number; id?: string | null }>()
  #callCount = 0

  constructor(reply: Reply) {
    this.#reply = reply
  }

  get finish(): FinishReason | undefined {
    if (!this.finishReason) return undefined
    return this.finishReason === 'length' ? 'length' : this.#callCount > 0 ? 'tool-calls' : 'stop'
  }

  read({ choices, usage }: Chunk): void {
    const reply = this.#reply
    const choice = choices?.[0]
    const delta = choice?.delta
    if (delta) {
      const reasoning = delta.reasoning_content || delta.reasoning
      if (typeof reasoning === 'string') reply.reasoning(reasoning)
      if (reasoning && !delta.reasoning_content) reply.opaque ??= { reasoningField: 'reasoning' }
      if (typeof delta.content === 'string') reply.text(delta.content)
      if (delta.tool_calls) for (const call of delta.tool_calls) this.#readCall(call)
    }
    if (choice?.finish_reason) this.finishReason = choice.finish_reason
    if (usage) {
      const cacheRead = countIn(usage.prompt_cache_hit_tokens ?? usage.prompt_tokens_details?.cached_tokens)
      const input = Math.max(0, countIn(usage.prompt_tokens) - cacheRead)
      reply.usage = { input, cacheRead, cacheWrite: 0, output: countIn(usage.completion_tokens) }
    }
  }

  #readCall({ index, id, function: called }: CallDelta): void {
    let call = this.#calls.get(index)
    // Some servers give every call the same index, or none: there a name with a new id starts the next.
    if (!call || (called?.name && id && call.id && id !== call.id)) {
      this.#calls.set(index, (call = { key: this.#callCount++, id }))
    }
    const given = called?.arguments
    const text = typeof given === 'object' && given ? JSON.stringify(given) : textIn(given)
    this.#reply.toolCall(call.key, { id: textIn(id), name: textIn(called?.name), arguments: text })
  }
}
