/** One scripted reply as the stream of each of the three APIs that the other agents speak. */

export interface Say {
  reasoning?: string
  text: string
  calls?: { id: string; name: string; args: object; namespace?: string }[]
}

const frames = (events: { type?: string; [field: string]: unknown }[]) =>
  events.map((event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`).join('')

export function chatCompletions({ reasoning, text, calls }: Say): string {
  const tool_calls = calls?.map(({ id, name, args }, index) => ({
    index,
    id,
    type: 'function',
    function: { name, arguments: JSON.stringify(args) },
  }))
  const deltas = [{ reasoning_content: reasoning }, { content: text }, { tool_calls }]
  return `${frames([
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })),
    { choices: [{ index: 0, delta: {}, finish_reason: calls ? 'tool_calls' : 'stop' }] },
    { choices: [], usage: { prompt_tokens: 100, completion_tokens: 20 } },
  ])}data: [DONE]\n\n`
}

export function messages({ reasoning, text, calls = [] }: Say): string {
  const thinking = [
    { type: 'thinking', thinking: '' },
    { type: 'thinking_delta', thinking: reasoning },
    { type: 'signature_delta', signature: 'c2lnbmVk' },
  ]
  const blocks = [
    ...(reasoning ? [thinking] : []),
    [
      { type: 'text', text: '' },
      { type: 'text_delta', text },
    ],
    ...calls.map(({ id, name, args }) => [
      { type: 'tool_use', id, name, input: {} },
      { type: 'input_json_delta', partial_json: JSON.stringify(args) },
    ]),
  ]
  const message = { id: `msg_${crypto.randomUUID()}`, type: 'message', role: 'assistant', model: 'scripted' }
  return frames([
    { type: 'message_start', message: { ...message, content: [], usage: { input_tokens: 100, output_tokens: 1 } } },
    ...blocks.flatMap(([content_block, ...deltas], index) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ]),
    {
      type: 'message_delta',
      delta: { stop_reason: calls.length > 0 ? 'tool_use' : 'end_turn' },
      usage: { output_tokens: 20 },
    },
    { type: 'message_stop' },
  ])
}

export function responses({ reasoning, text, calls = [] }: Say): string {
  const id = crypto.randomUUID()
  const items = [
    ...(reasoning ? [{ type: 'reasoning', id: `rs_${id}`, summary: [{ type: 'summary_text', text: reasoning }] }] : []),
    { type: 'message', id: `msg_${id}`, role: 'assistant', content: [{ type: 'output_text', text }] },
    ...calls.map(({ id: call_id, args, ...tool }) => ({
      type: 'function_call',
      call_id,
      ...tool,
      arguments: JSON.stringify(args),
    })),
  ]
  const usage = { input_tokens: 100, output_tokens: 20, total_tokens: 120 }
  return frames([
    { type: 'response.created', response: { id } },
    ...items.map((item) => ({ type: 'response.output_item.done', item })),
    { type: 'response.completed', response: { id, usage } },
  ])
}
