import { argumentsOf, demand, NAME_PATTERN, parseStrictly, pieces, type WireFormat } from './wire.ts'

export interface ChatBody {
  model: string
  max_tokens?: number
  reasoning_effort?: string
  thinking?: { type: string }
  tools?: { function: { name: string; parameters: { type?: string } } }[]
  messages: {
    role: string
    content: string | { type: string; text?: string; image_url?: { url: string } }[]
    reasoning_content?: string
    tool_call_id?: string
    tool_calls?: { id: string; function: { name: string; arguments: string } }[]
  }[]
}

const frame = (body: object) => `data: ${JSON.stringify(body)}\n\n`
const delta = (value: object, finish: string | null = null) =>
  frame({ choices: [{ index: 0, delta: value, finish_reason: finish }] })

/**
 * DeepSeek's chat completions, with the rules of its guides on thinking, tool calls and vision. It also holds a request
 * to OpenAI's rules on ids, names and arguments, and refuses reasoning that it did not write.
 */
export function deepseekFormat(): WireFormat<ChatBody> {
  const written = new Set([''])
  return {
    check({ model, messages, tools, max_tokens: maxTokens = 1, thinking, reasoning_effort: effort = 'high' }, headers) {
      demand(String(headers.authorization).startsWith('Bearer '), 'no key')
      demand(['deepseek-flash', 'deepseek-v4-pro'].includes(model), 'Model Not Exist')
      demand(maxTokens >= 1 && maxTokens <= 393_216, 'max_tokens is out of range')
      demand(['minimal', 'low', 'medium', 'high', 'xhigh', 'max'].includes(effort), 'unknown reasoning_effort')
      demand(tools?.length !== 0, 'tools is an empty array')
      for (const { function: tool } of tools ?? [])
        demand(NAME_PATTERN.test(tool.name) && tool.parameters.type === 'object', 'bad tool')
      demand(['user', 'tool'].includes(messages.at(-1)!.role), 'the last message must be from the user or a tool')
      const seen = new Set<string>()
      const open = new Set<string>()
      for (const [index, message] of messages.entries()) {
        const { role, content, tool_calls: calls, reasoning_content: reasoning } = message
        demand((role === 'system') === (index === 0), 'there must be one system message, and it must lead')
        if (role === 'tool') demand(open.delete(message.tool_call_id!), 'a tool message must answer a preceding call')
        else demand(open.size === 0, 'tool_calls must be followed by a tool message for each id')
        demand(typeof content === 'string' || role === 'user', 'only user messages can have parts')
        for (const part of typeof content === 'string' ? [] : content) {
          if (part.type === 'text') continue
          demand(model === 'deepseek-flash', 'This model does not support image')
          demand(/^data:image\/(png|jpeg|gif|webp);base64,./.test(part.image_url!.url), 'bad image')
        }
        if (role !== 'assistant') continue
        demand(content || calls?.length, 'content or tool_calls must be set')
        demand(calls?.length !== 0, 'tool_calls is an empty array')
        if (tools && thinking?.type !== 'disabled')
          demand(typeof reasoning === 'string', 'reasoning_content must be passed back')
        demand(written.has(reasoning ?? ''), 'reasoning_content is from another model')
        for (const { id, function: called } of calls ?? []) {
          demand(id && id.length <= 40 && !seen.has(id), 'a call id is empty, too long or repeated')
          demand(NAME_PATTERN.test(called.name), 'bad function name')
          demand(
            Object.prototype.toString.call(parseStrictly(called.arguments)) === '[object Object]',
            'arguments are not an object',
          )
          seen.add(id)
          open.add(id)
        }
      }
      demand(open.size === 0, 'tool_calls must be followed by a tool message for each id')
    },

    frames({ reasoning, text, calls = [], piece, finish }, _, inputTokens) {
      written.add(reasoning?.toWellFormed() ?? '')
      const opening = [
        ': keep-alive\n\n',
        delta({ role: 'assistant', content: null, reasoning_content: '' }),
        ...pieces(reasoning, piece).map((part) => delta({ content: null, reasoning_content: part })),
        ...pieces(text, piece).map((part) => delta({ content: part, reasoning_content: null })),
        ...calls.flatMap((call, index) => [
          delta({
            tool_calls: [{ index, id: call.id, type: 'function', function: { name: call.tool, arguments: '' } }],
          }),
          ...pieces(argumentsOf(call), piece).map((part) =>
            delta({ tool_calls: [{ index, id: '', function: { name: '', arguments: part } }] }),
          ),
        ]),
      ]
      const usage = {
        prompt_tokens: inputTokens,
        prompt_cache_hit_tokens: Math.floor(inputTokens / 2),
        completion_tokens: 20,
      }
      const last = {
        choices: [{ index: 0, delta: {}, finish_reason: finish ?? (calls.length > 0 ? 'tool_calls' : 'stop') }],
        usage,
      }
      return { opening, ending: [frame(last), 'data: [DONE]\n\n'] }
    },

    errorBody: (message) => ({ error: { message, type: 'invalid_request_error' } }),
    errorFrame: delta({}, 'insufficient_system_resource'),
    overflow: (tokens, window) =>
      `This model's maximum context length is ${window} tokens. However, you requested ${tokens} tokens.`,
  }
}
