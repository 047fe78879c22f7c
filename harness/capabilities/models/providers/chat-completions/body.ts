import type { LlmRequest } from '#core/llm/llm'
import type { Message, RequestHeader } from '#core/llm/messages'
import { wellFormedJson } from '../../portable.ts'
import type { Endpoint } from './endpoint.ts'
import { wireMessages } from './wire-messages.ts'

/** A request up to the end of its last message. Each step adds to it, so no message is serialised twice. */
class Prefix {
  readonly header: RequestHeader
  /** Whatever else the bytes depend on. */
  readonly variant: string
  messageCount = 0
  #bytes = Buffer.allocUnsafe(0)
  #length = 0

  constructor(header: RequestHeader, options: object, variant: string) {
    this.header = header
    this.variant = variant
    const { model, system, tools } = header
    const opening = wellFormedJson({
      model: model.id,
      stream: true,
      stream_options: { include_usage: true },
      ...options,
      tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
      messages: [{ role: 'system', content: system }],
    })
    this.add(opening.slice(0, -CLOSING.length))
  }

  get bytes(): Buffer {
    return this.#bytes.subarray(0, this.#length)
  }

  add(text: string): void {
    const needed = this.#length + Buffer.byteLength(text)
    if (needed > this.#bytes.length) {
      const grown = Buffer.allocUnsafe(needed * 2)
      this.#bytes.copy(grown, 0, 0, this.#length)
      this.#bytes = grown
    }
    this.#length += this.#bytes.write(text, this.#length)
  }
}

const CLOSING = Buffer.from(']}')
const prefixes = new WeakMap<readonly Message[], Prefix>()

function optionsOf({ header, maxOutput }: LlmRequest, { model, dialect, access }: Endpoint): object {
  const { effort } = header.model
  if (dialect === 'compatible') {
    const chosen = access.configured()[header.model.provider]?.models?.[model.id]?.maxOutput
    return { max_tokens: maxOutput ?? chosen, reasoning_effort: effort }
  }
  const thinking = effort === 'off' ? { thinking: { type: 'disabled' } } : { reasoning_effort: effort }
  return { max_tokens: maxOutput ?? model.maxOutput, ...thinking }
}

function prefixFor(request: LlmRequest, endpoint: Endpoint): Prefix {
  const { header, messages } = request
  const options = optionsOf(request, endpoint)
  const variant = JSON.stringify([options, endpoint.model.images])
  const known = prefixes.get(messages)
  if (known?.header === header && known.variant === variant) {
    // After a request that got no reply, a new user message may have to be merged into the last.
    if (endpoint.dialect === 'deepseek' || messages[known.messageCount]?.role !== 'user') return known
  }
  const prefix = new Prefix(header, options, variant)
  prefixes.set(messages, prefix)
  return prefix
}

export async function requestText(request: LlmRequest, endpoint: Endpoint): Promise<string> {
  return Buffer.concat(await requestBody(request, endpoint)).toString()
}

/** The body's parts, in order. */
export async function requestBody(request: LlmRequest, endpoint: Endpoint): Promise<Buffer[]> {
  const prefix = prefixFor(request, endpoint)
  const added = request.messages.slice(prefix.messageCount)
  for (const message of await wireMessages(added, request.header.model, endpoint)) {
    prefix.add(`,${wellFormedJson(message)}`)
  }
  prefix.messageCount += added.length
  return [prefix.bytes, CLOSING]
}
