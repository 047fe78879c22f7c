import type { LlmRequest } from '#core/llm/llm'
import { textOf, type Message, type RequestHeader } from '#core/llm/messages'

function wireMessage(message: Message): object {
  const content = textOf(message.content)
  if (message.role === 'user') return { role: 'user', content }
  if (message.role === 'tool') return { role: 'tool', tool_call_id: message.callId, content }
  const calls = message.content
    .filter((block) => block.type === 'tool-call')
    .map(({ id, name, arguments: json }) => ({ id, type: 'function', function: { name, arguments: json } }))
  const reasoning = message.content.map((block) => (block.type === 'reasoning' ? block.text : '')).join('')
  return { role: 'assistant', content, reasoning_content: reasoning, tool_calls: calls.length > 0 ? calls : undefined }
}

/** A request up to the end of its last message. Each step adds to it, so no message is serialised twice. */
class Prefix {
  readonly header: RequestHeader
  #bytes = Buffer.allocUnsafe(0)
  #length = 0
  #messageCount = 0

  constructor(header: RequestHeader) {
    this.header = header
    const { model, system, tools } = header
    const opening = JSON.stringify({
      model: model.id,
      stream: true,
      stream_options: { include_usage: true },
      tools: tools.length > 0 ? tools.map((tool) => ({ type: 'function', function: tool })) : undefined,
      messages: [{ role: 'system', content: system }],
    })
    this.#add(opening.slice(0, -CLOSING.length))
  }

  extend(messages: readonly Message[]): Buffer {
    for (const message of messages.slice(this.#messageCount)) this.#add(`,${JSON.stringify(wireMessage(message))}`)
    this.#messageCount = messages.length
    return this.#bytes.subarray(0, this.#length)
  }

  #add(text: string): void {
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

/** The body's parts, in order. */
export function requestBody({ header, messages }: LlmRequest): Buffer[] {
  if (prefixes.get(messages)?.header !== header) prefixes.set(messages, new Prefix(header))
  return [prefixes.get(messages)!.extend(messages), CLOSING]
}
