import type { RequestListener } from 'node:http'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test, vi } from 'vitest'
import { textBlocks, userMessage } from '#core/llm/messages'
import { ask, eventsOf, testHarness, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'
import { FLASH, strictHarness, testServer } from '#testing/strict/server'
import { probeTool } from '#testing/tools'

const DONE = { text: 'Done.' }

test('DeepSeek gets its reasoning back, an empty string where there was none, and the chosen effort', async () => {
  const { ctx, agentOn, server } = await strictHarness([{ ...call('probe'), reasoning: 'Hm.' }, DONE, DONE])
  ctx.tools.register(
    ctx,
    probeTool('probe', () => 'ran'),
  )
  const agent = await agentOn({ ...FLASH, effort: 'max' })
  await ask(agent)
  agent.session.append('model/selected', { model: { ...FLASH, effort: 'off' } })
  await ask(agent)
  const [first, , last] = server.requests.map(({ raw }) => JSON.parse(raw))
  expect([first.reasoning_effort, first.thinking]).toEqual(['max', undefined])
  expect([last.reasoning_effort, last.thinking]).toEqual([undefined, { type: 'disabled' }])
  expect(last.messages.flatMap((message: { reasoning_content?: string }) => message.reasoning_content ?? [])).toEqual([
    'Hm.',
    '',
  ])
})

test.each([
  ['2027-01-04T02:00Z', 1],
  ['2027-01-04T04:00Z', 0.5],
  ['2027-01-03T02:00Z', 0.5],
])('at %s, cache hits and the rest cost %d of the peak price', async (time, share) => {
  vi.setSystemTime(time)
  onTestFinished(() => void vi.useRealTimers())
  const { agentOn } = await strictHarness([DONE])
  const agent = await agentOn(FLASH)
  await ask(agent)
  const { input, cacheRead, output, cost } = eventsOf(agent, 'assistant/message')[0]!.usage!
  expect(cacheRead).toBeGreaterThan(0)
  expect(cost! * 1e6).toBeCloseTo((input * 0.3 + cacheRead * 0.006 + output * 1.2) * share)
})

const frames = (...deltas: object[]) =>
  [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason: 'stop' }]
    .map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\r\n\r\n`)
    .join('') + 'data: [DONE]\r\n\r\n'

/** A compatible server that answers with raw bodies, in turn. */
async function compatible(answers: (string | RequestListener)[], model: object = {}) {
  const bodies: { messages: Record<string, unknown>[] }[] = []
  const url = await testServer((request, response) => {
    void text(request).then((raw) => {
      if (!raw.includes('"tools"')) return void response.writeHead(404).end()
      const answer = answers[bodies.push(JSON.parse(raw)) - 1]!
      return typeof answer === 'string' ? void response.end(answer) : answer(request, response)
    })
  })
  const settings = {
    model: 'mine/org/m',
    providers: { mine: { url: `${url}/v1/chat/completions/`, models: { 'org/m': model } } },
  }
  const patch = [{ id: 'retry', config: { maxAttempts: 1 } }]
  const { ctx, newAgent } = await testHarness({ homeFiles: { 'settings.yaml': JSON.stringify(settings) }, patch })
  ctx.tools.register(
    ctx,
    probeTool('probe', (tag) => tag),
  )
  return { ctx, bodies, agent: await newAgent() }
}

test('a compatible server gets one system message and alternating roles, even after a failed turn', async () => {
  const { agent, bodies } = await compatible([
    (_, response) => response.writeHead(400).end(),
    frames({ content: 'Hi' }),
    frames({ content: 'Hi' }),
  ])
  for (const words of ['One', 'Two', 'Three']) await ask(agent, words)
  expect(bodies[2]!.messages).toEqual([
    { role: 'system', content: expect.any(String) },
    { role: 'user', content: expect.stringMatching(/One\n\nTwo$/) },
    { role: 'assistant', content: 'Hi' },
    { role: 'user', content: 'Three' },
  ])
  expect(Object.keys(bodies[2]!)).toEqual(['model', 'stream', 'stream_options', 'tools', 'messages'])
})

test('calls without an index or with object arguments run, and reasoning goes back under its own name', async () => {
  const calls = frames(
    { reasoning: 'Hm.' },
    { tool_calls: [{ id: 'a', function: { name: 'probe', arguments: '{"tag":' } }] },
    { tool_calls: [{ id: null, function: { name: null, arguments: '"first"}' } }] },
    { tool_calls: [{ id: 'b', function: { name: 'probe', arguments: { tag: 'second' } } }] },
  )
  const { agent, bodies } = await compatible([calls, frames({ content: 'Hi' })])
  await ask(agent)
  expect(toolResults(agent)).toEqual([{ text: 'first' }, { text: 'second' }])
  expect(bodies[1]!.messages.find(({ role }) => role === 'assistant')).toMatchObject({ reasoning: 'Hm.' })
})

test.each([
  [{}, 'cannot see images'],
  [{ images: true }, 'data:image/png;base64,'],
])('a model with %o gets "%s"', async (model, expected) => {
  const { ctx, agent, bodies } = await compatible([frames({ content: 'Hi' })], model)
  const attachment = await ctx.attachments.put(Buffer.from('pixels'))
  agent.followup(userMessage([...textBlocks('Look.'), { type: 'image', attachment, mediaType: 'image/png' }]))
  await agent.idle()
  expect(JSON.stringify(bodies)).toContain(expected)
})

test('a reply is whole at [DONE], even if the server never closes', async () => {
  const { agent } = await compatible([(_, response) => response.write(frames({ content: 'Hi' }))])
  expect(await ask(agent)).toEqual({ outcome: 'completed' })
})

test.each([
  ['<html>Welcome</html>', 'BAD_ENDPOINT'],
  ['{"error":"The model crashed"}', 'SERVER_ERROR'],
  [`data: {"choices":[{"del\n\n${frames({ content: 'Hi' })}`, 'SERVER_ERROR'],
  ['data: {"error":{"message":"the request exceeds the available context size"}}\n\n', 'CONTEXT_WINDOW_EXCEEDED'],
  [': keep-alive\n\n', 'STREAM_INCOMPLETE'],
])('a 200 with %j is %s', async (body, code) => {
  const { agent } = await compatible([body])
  await ask(agent)
  expect(eventsOf(agent, 'request/error')[0]!.error.code).toBe(code)
})

test('a kept connection that the server has dropped is replaced without a failure', async () => {
  const hello = frames({ content: 'Hi' })
  const { agent } = await compatible([hello, (request) => request.socket.destroy(), hello])
  await ask(agent)
  expect(await ask(agent)).toEqual({ outcome: 'completed' })
})
