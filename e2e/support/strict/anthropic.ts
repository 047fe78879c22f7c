import { hash } from 'node:crypto'
import { argumentsOf, demand, NAME_PATTERN, pieces, type WireFormat } from './wire.ts'

interface Block {
  type: string
  text?: string
  thinking?: string
  signature?: string
  data?: string
  id?: string
  name?: string
  input?: unknown
  tool_use_id?: string
  is_error?: boolean
  content?: string | Block[]
  source?: { media_type: string; data: string }
  cache_control?: object
}

export interface MessagesBody {
  model: string
  max_tokens: number
  system?: Block[]
  thinking?: { type: string; budget_tokens?: number }
  tools?: { name: string; input_schema: { type: string } }[]
  messages: { role: string; content: string | Block[] }[]
}

const blocksOf = (content: string | Block[] = []): Block[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content
const event = (type: string, fields: object = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`

/** Binds thinking to its model and to all that came before it. Cache markers may move. */
function sign({ model, system, tools, messages }: MessagesBody, before: number, thinking: string): string {
  const signed = [model, system, tools, messages.slice(0, before), thinking.toWellFormed()]
  return hash(
    'sha256',
    JSON.stringify(signed, (key, value) => (key === 'cache_control' ? undefined : value)),
  )
}

function checkContent({ type, text, source }: Block): void {
  if (type === 'text') demand(text!.trim(), 'text content blocks must contain non-whitespace text')
  if (type === 'image') demand(/^image\/(png|jpeg|gif|webp)$/.test(source!.media_type) && source!.data, 'bad image')
}

const STOP_REASONS: Record<string, string> = { length: 'max_tokens', content_filter: 'refusal' }

/** Anthropic's Messages API. A thinking block with a changed prefix is refused, even if the request allows dropping it. */
export const anthropicFormat: WireFormat<MessagesBody> = {
  check(body, headers) {
    const { messages, tools, thinking, max_tokens: maxTokens } = body
    demand(headers['x-api-key'] && headers['anthropic-version'], 'a header is missing')
    demand(Number.isInteger(maxTokens) && maxTokens > 0, 'max_tokens is required')
    if (thinking?.type === 'enabled')
      demand(thinking.budget_tokens! >= 1024 && thinking.budget_tokens! < maxTokens, 'bad budget_tokens')
    demand(JSON.stringify(body).split('"cache_control":').length <= 5, 'at most 4 blocks may have cache_control')
    for (const tool of tools ?? [])
      demand(NAME_PATTERN.test(tool.name) && tool.input_schema.type === 'object', 'bad tool')
    body.system?.forEach(checkContent)
    const turns = messages.filter(({ role }) => role !== 'system')
    demand(turns[0]?.role === 'user' && turns.at(-1)?.role === 'user', 'messages must start and end with the user')

    const seen = new Set<string>()
    const open = new Set<string>()
    for (const [index, { role, content }] of messages.entries()) {
      const blocks = blocksOf(content)
      demand(blocks.length > 0 || role === 'system', 'all messages must have non-empty content')
      const results = blocks.slice(0, open.size)
      for (const { type, tool_use_id: id } of results)
        demand(type === 'tool_result' && open.delete(id!), 'results must come first')
      demand(open.size === 0, 'tool_use ids were found without tool_result blocks immediately after')
      demand(
        role !== 'assistant' || blocks.at(-1)!.type !== 'thinking',
        'the final block of a reply cannot be thinking',
      )
      for (const block of blocks) {
        checkContent(block)
        if (block.type === 'tool_result') {
          demand(results.includes(block), 'unexpected tool_use_id')
          blocksOf(block.content).forEach(checkContent)
          if (block.is_error)
            demand(
              blocksOf(block.content).every(({ type }) => type === 'text'),
              'an error must be text',
            )
        } else if (block.type === 'tool_use') {
          demand(tools, 'requests with tool_use blocks must define tools')
          demand(
            /^[a-zA-Z0-9_-]+$/.test(block.id!) && !seen.has(block.id!),
            'tool_use ids must be unique and match the pattern',
          )
          demand(NAME_PATTERN.test(block.name!), 'bad tool name')
          demand(Object.prototype.toString.call(block.input) === '[object Object]', 'input must be a dictionary')
          seen.add(block.id!)
          open.add(block.id!)
        } else if (block.type.endsWith('thinking')) {
          const isValid = (block.signature ?? block.data) === sign(body, index, block.thinking ?? '')
          demand(isValid, `messages.${index}: Invalid \`signature\` in \`thinking\` block`)
        }
      }
    }
    demand(open.size === 0, 'tool_use ids were found without tool_result blocks immediately after')
  },

  frames({ reasoning, redacted, text, calls = [], piece, finish }, body, inputTokens) {
    const blocks: [start: object, deltas: object[]][] = []
    if (redacted) blocks.push([{ type: 'redacted_thinking', data: sign(body, Infinity, '') }, []])
    else if (reasoning !== undefined) {
      const deltas = pieces(reasoning, piece).map((thinking) => ({ type: 'thinking_delta', thinking }))
      const signature = { type: 'signature_delta', signature: sign(body, Infinity, reasoning) }
      blocks.push([{ type: 'thinking', thinking: '', signature: '' }, [...deltas, signature]])
    }
    if (text)
      blocks.push([{ type: 'text', text: '' }, pieces(text, piece).map((part) => ({ type: 'text_delta', text: part }))])
    for (const call of calls) {
      const deltas = pieces(argumentsOf(call), piece).map((part) => ({ type: 'input_json_delta', partial_json: part }))
      blocks.push([
        { type: 'tool_use', id: call.id ?? `toolu_${crypto.randomUUID().slice(0, 23)}`, name: call.tool, input: {} },
        deltas,
      ])
    }
    const cached = Math.floor(inputTokens / 2)
    const usage = { input_tokens: inputTokens - cached, cache_read_input_tokens: cached, output_tokens: 1 }
    const opening = [
      event('message_start', { message: { id: 'msg_1', role: 'assistant', model: body.model, content: [], usage } }),
      event('ping'),
      ...blocks.flatMap(([start, deltas], index) => [
        event('content_block_start', { index, content_block: start }),
        ...deltas.map((delta) => event('content_block_delta', { index, delta })),
        event('content_block_stop', { index }),
      ]),
    ]
    const reason = STOP_REASONS[finish ?? ''] ?? (calls.length > 0 ? 'tool_use' : 'end_turn')
    return {
      opening,
      ending: [
        event('message_delta', { delta: { stop_reason: reason }, usage: { output_tokens: 20 } }),
        event('message_stop'),
      ],
    }
  },

  errorBody: (message) => ({ type: 'error', error: { type: 'invalid_request_error', message } }),
  errorFrame: event('error', { error: { type: 'overloaded_error', message: 'Overloaded' } }),
  overflow: (tokens, window) => `prompt is too long: ${tokens} tokens > ${window} maximum`,
}
