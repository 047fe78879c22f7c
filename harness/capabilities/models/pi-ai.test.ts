import { text } from 'node:stream/consumers'
import { builtinProviders } from '@earendil-works/pi-ai/providers/all'
import { expect, test } from 'vitest'
import { textBlocks } from '#core/llm/messages'
import { ask, eventsOf, testHarness, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'
import { FLASH, OPUS, strictHarness, testServer } from '#testing/strict/server'
import { probeTool } from '#testing/tools'

test('every chat provider of pi-ai is offered, loads, and is not ready without a key', async () => {
  const { ctx, scratch } = await testHarness({ env: { DEEPSEEK_API_KEY: undefined } })
  ctx.kernel.env.HOME = scratch.root
  const statuses = await Promise.all(ctx.llm.providers().map(({ id }) => ctx.providerSetup.status(id)))
  const expected = builtinProviders().filter((provider) => provider.getModels().length > 0)
  expect(new Set(statuses.map(({ name }) => name))).toEqual(new Set(expected.map(({ name }) => name)))
  expect(statuses.filter(({ ready, problem }) => ready || problem)).toEqual([])
})

test('Claude gets cache breakpoints, and only thinking that it signed over an unchanged prefix', async () => {
  const script = ['foreign', 'early', 'late', 'after', 'last'].map((reasoning) => ({ reasoning, text: 'Yes.' }))
  const { agentOn, server } = await strictHarness(script)
  const agent = await agentOn(FLASH)
  await ask(agent)
  agent.session.append('model/selected', { model: OPUS })
  await ask(agent)
  await ask(agent, 'To be rewritten')
  const { seq, data } = agent.session.events.findLast((event) => event.type === 'user/message')!
  const message = { ...data.message, content: textBlocks('Rewritten') }
  agent.session.append('surface/replace', { reason: 'compaction', edits: [{ from: seq, to: seq, message }] })
  await ask(agent)
  await ask(agent)

  expect(server.violations).toEqual([])
  const thoughts = server.requests.map(({ raw }) =>
    Array.from(raw.matchAll(/"thinking":"(\w+)"/g), ([, thought]) => thought),
  )
  expect(thoughts).toEqual([[], [], ['early'], ['early'], ['early', 'after']])
  const { system, tools, messages } = JSON.parse(server.requests.at(-1)!.raw)
  const lastUser = messages.findLast(({ role }: { role: string }) => role === 'user')
  for (const part of [system, tools, lastUser]) expect(JSON.stringify(part)).toContain('cache_control')
  expect(server.requests.at(-1)!.raw).not.toContain('foreign')
})

test('the strict server does refuse a history that is wrong', async () => {
  const { agentOn, server } = await strictHarness([call('probe')])
  for (const model of [FLASH, OPUS]) {
    const agent = await agentOn(model)
    agent.session.append('user/message', {
      message: { role: 'user', id: 'u', source: 'person', content: textBlocks('Go.') },
    })
    agent.session.append('tool/result', {
      message: { role: 'tool', callId: 'stray', name: 'probe', content: textBlocks('?') },
    })
    await ask(agent)
  }
  expect(server.violations).toEqual([
    expect.stringMatching(/^deepseek: .*preceding call/),
    'anthropic: unexpected tool_use_id',
  ])
})

const thought = { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'SIGNED' }
const openAiCall = { type: 'function_call', id: 'fc_1', call_id: 'call_1', name: 'probe', arguments: '{"tag":"ran"}' }
const openAiText = {
  type: 'message',
  id: 'msg_1',
  role: 'assistant',
  content: [{ type: 'output_text', text: 'Done.' }],
}
const openAiEvents = (output: object[]) => [
  ...output.flatMap((item, index) => [
    { type: 'response.output_item.added', output_index: index, item: { ...item, arguments: '', content: [] } },
    { type: 'response.output_item.done', output_index: index, item },
  ]),
  {
    type: 'response.completed',
    response: { status: 'completed', output, usage: { input_tokens: 9, output_tokens: 2 } },
  },
]
const googleEvents = (part: object) => [
  {
    candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: 9 },
  },
]
const routerEvents = (delta: object, finish: string) => [
  { choices: [{ index: 0, delta, finish_reason: finish }], usage: { prompt_tokens: 9, completion_tokens: 2 } },
]
const routerCall = {
  reasoning_details: [{ type: 'reasoning.encrypted', id: 'call_1', data: 'SIGNED' }],
  tool_calls: [{ index: 0, id: 'call_1', type: 'function', function: { name: 'probe', arguments: '{"tag":"ran"}' } }],
}

test.each([
  ['openai', /^gpt-5/, [openAiEvents([thought, openAiCall]), openAiEvents([openAiText])]],
  [
    'google',
    /^gemini-3/,
    [
      googleEvents({ functionCall: { name: 'probe', args: { tag: 'ran' } }, thoughtSignature: 'SIGNEDAA' }),
      googleEvents({ text: 'Done.' }),
    ],
  ],
  [
    'openrouter',
    /^google\/gemini-3/,
    [routerEvents(routerCall, 'tool_calls'), routerEvents({ content: 'Done.' }, 'stop')],
  ],
])('%s: a 429 is retried, a call runs, and its signature goes back', async (provider, pattern, streams) => {
  const bodies: string[] = []
  const url = await testServer((request, response) => {
    void text(request).then((raw) => {
      if (!raw.includes('probe')) return response.writeHead(400).end()
      if (bodies.push(raw) === 1)
        return response.writeHead(429, { 'retry-after': '0' }).end('{"error":{"message":"Slow down"}}')
      response.writeHead(200, { 'content-type': 'text/event-stream' })
      return response.end(streams[bodies.length - 2]!.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''))
    })
  })
  const settings = { providers: { [provider]: { url, keyVariable: 'MY_KEY' } } }
  const { ctx, agentOn } = await strictHarness([], { settings, env: { MY_KEY: 'sk-scripted' } })
  ctx.tools.register(
    ctx,
    probeTool('probe', (tag) => tag),
  )
  const { id } = (await ctx.llm.provider(provider).models()).find(
    (model) => pattern.test(model.id) && model.efforts.length > 0,
  )!
  const agent = await agentOn({ provider, id })
  expect(await ask(agent)).toEqual({ outcome: 'completed' })
  expect(eventsOf(agent, 'request/error').map(({ error }) => error.code)).toEqual(['RATE_LIMITED'])
  expect(toolResults(agent)).toEqual([{ text: 'ran' }])
  expect(bodies[2]).toContain('SIGNED')
  expect(agent.session.summary.cost).toBeGreaterThan(0)
})
