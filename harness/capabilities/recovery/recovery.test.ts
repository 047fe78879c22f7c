import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test, vi } from 'vitest'
import { textBlocks, userMessage } from '#core/llm/messages'
import { ask, eventsOf, testClient, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'
import { FLASH, OPUS, strictHarness } from '#testing/strict/server'
import type { StrictReply } from '#testing/strict/wire'
import { probeTool, untilAborted } from '#testing/tools'
import { retryWait } from './events.ts'

const DONE = { text: 'Done.' }
const NEVER = new Promise(() => {})
const COMPLETED = { outcome: 'completed' }
const failedWith = (code: string) => ({ outcome: 'failed', error: expect.objectContaining({ code }) })

describe.each([FLASH, OPUS])('on $provider', (model) => {
  test('each passing fault is retried, and none of it reaches the model', async () => {
    const faults: [string, StrictReply][] = [
      ['RATE_LIMITED', { status: 429 }],
      ['SERVER_ERROR', { status: 529 }],
      ['SERVER_ERROR', { text: 'Lost', streamError: true }],
      ['NETWORK_ERROR', { text: 'Lost', drop: true }],
      ['STREAM_INCOMPLETE', { text: 'Lost', unfinished: true }],
      ['EMPTY_RESPONSE', { reasoning: 'Lost', text: ' ' }],
    ]
    const { agentOn, server } = await strictHarness([...faults.map(([, reply]) => reply), DONE])
    const agent = await agentOn(model)
    expect(await ask(agent)).toEqual(COMPLETED)
    expect(eventsOf(agent, 'retry/waiting').map(({ error }) => error.code)).toEqual(faults.map(([code]) => code))
    expect(new Set(server.requests.map(({ raw }) => raw)).size).toBe(1)
    expect(eventsOf(agent, 'request/error').at(-1)!.usage!.cost).toBeGreaterThan(0)
  })

  test('a silent stream ends at the idle limit, which the error names', async () => {
    const { ctx, agentOn } = await strictHarness(() => ({ text: 'Lost', hold: NEVER }))
    ctx.settings.set([['idleSeconds'], 0.02])
    const agent = await agentOn(model)
    expect((await ask(agent))?.error).toEqual({
      code: 'STREAM_STALLED',
      message: expect.stringContaining('idleSeconds'),
    })
    expect(eventsOf(agent, 'request/error')).toHaveLength(8)
  })

  test.each<[string, StrictReply]>([
    ['BAD_CREDENTIAL', { status: 401 }],
    ['NO_BALANCE', { status: 402, body: 'Insufficient Balance' }],
    ['NO_BALANCE', { status: 400, body: 'Your credit balance is too low to access the API.' }],
    ['NO_BALANCE', { status: 429, body: { error: { code: 'insufficient_quota' } } }],
    ['CONTENT_FILTERED', { text: 'Well', finish: 'content_filter' }],
  ])('%s stops at once, and the turn can be tried again', async (code, reply) => {
    const { agentOn, server } = await strictHarness([reply, DONE])
    const agent = await agentOn(model)
    expect(await ask(agent)).toEqual(failedWith(code))
    expect(server.requests).toHaveLength(1)
    agent.wake()
    expect(await agent.idle()).toEqual(COMPLETED)
  })

  test('a key that the server quotes stays out of the log', async () => {
    const env = { DEEPSEEK_API_KEY: 'sk-very-secret', ANTHROPIC_API_KEY: 'sk-very-secret' }
    const { agentOn } = await strictHarness([{ status: 401, body: 'Wrong key: sk-very-secret' }], { env })
    const agent = await agentOn(model)
    expect((await ask(agent))?.error?.message).toContain('Wrong key: [key]')
    expect(JSON.stringify(agent.session.events)).not.toContain('very-secret')
  })

  test('cut-off calls never run, and broken ones get an error that says why', async () => {
    const broken = [
      { tool: 'probe', rawArguments: '{"tag": "a', id: 'same' },
      { tool: 'probe', id: 'same' },
    ]
    const { ctx, agentOn, server } = await strictHarness([
      { ...call('probe'), finish: 'length' },
      { calls: broken },
      DONE,
    ])
    const run = vi.fn(() => 'ran')
    ctx.tools.register(ctx, probeTool('probe', run))
    const agent = await agentOn(model)
    expect([await ask(agent), server.violations]).toEqual([COMPLETED, []])
    expect(toolResults(agent)).toEqual([
      { errorCode: 'OUTPUT_LIMIT', text: expect.stringContaining('smaller pieces') },
      { errorCode: 'INVALID_ARGS', text: expect.stringContaining('not valid JSON') },
      { text: 'ran' },
    ])
    expect(run).toHaveBeenCalledOnce()
  })

  test('a rejected image leaves the history, and an accepted one stays', async () => {
    const [good, bad] = ['good', 'bad!'].map((name) => Buffer.from(name.repeat(6)))
    const { ctx, agentOn, server } = await strictHarness(({ raw }) =>
      raw.includes(bad!.toString('base64')) ? { status: 400, body: 'Could not process image' } : DONE,
    )
    const agent = await agentOn(model)
    for (const bytes of [good!, bad!]) {
      const attachment = await ctx.attachments.put(bytes)
      agent.followup(userMessage([...textBlocks('Look.'), { type: 'image', attachment, mediaType: 'image/png' }]))
      expect(await agent.idle()).toEqual(COMPLETED)
    }
    expect(server.requests.at(-1)!.raw).toContain(good!.toString('base64'))
    expect(server.requests.at(-1)!.raw).toContain('An image was removed')
  })
})

test('a Retry-After of a year is waited for, until the person retries, switches model or stops', async () => {
  const year = 365 * 86_400
  const limited = (after: string) => ({ status: 429, headers: { 'retry-after': after } })
  const script = [
    limited(String(year)),
    limited(new Date(Date.now() + year * 1000).toUTCString()),
    limited(String(year)),
  ]
  const { ctx, agentOn, server } = await strictHarness(script, { profile: 'web' })
  const client = testClient(ctx)
  const agent = await agentOn(FLASH)
  const ended = ask(agent)
  const interruptions = [
    () => client.call('agents.retryNow', { id: agent.id }),
    () => client.call('agents.selectModel', { id: agent.id, model: OPUS }),
    () => client.call('agents.stop', { id: agent.id }),
  ]
  for (const [index, interrupt] of interruptions.entries()) {
    await vi.waitFor(() => expect(agent.session.project(retryWait)?.attempt).toBe(index + 2), 20_000)
    expect((agent.session.project(retryWait)!.until - Date.now()) / 1000 / year).toBeCloseTo(1)
    await interrupt()
  }
  expect(await ended).toEqual({ outcome: 'cancelled' })
  expect(server.requests.map(({ format }) => format)).toEqual(['deepseek', 'deepseek', 'anthropic'])
  expect(agent.session.project(retryWait)).toBeUndefined()
})

test('a result that the provider refuses is withdrawn, and the turn goes on', async () => {
  const script = [call('probe'), { status: 400, body: 'Content Exists Risk' }, DONE]
  const { ctx, agentOn, server } = await strictHarness(script)
  ctx.tools.register(
    ctx,
    probeTool('probe', () => 'touchy words'),
  )
  expect(await ask(await agentOn(FLASH))).toEqual(COMPLETED)
  expect(server.requests.map(({ raw }) => raw.includes('touchy words'))).toEqual([false, true, false])
})

test('calls that lack Gemini’s signature are put behind a new user message, once', async () => {
  const unsigned = { status: 400, body: 'Function call is missing a thought_signature in functionCall parts.' }
  const { agentOn, server } = await strictHarness([call('probe'), unsigned, unsigned])
  expect(await ask(await agentOn(FLASH))).toEqual(failedWith('REASONING_REJECTED'))
  expect(server.requests.map(({ body }) => body.messages.at(-1)!.role)).toEqual(['user', 'tool', 'user'])
})

describe('repeating a failing call', () => {
  const fail = () => Promise.reject(new Error('No.'))

  test.each([call('failing'), { calls: [{ tool: 'failing', rawArguments: '{' }] }])(
    'is told, then stopped',
    async (reply) => {
      const { ctx, agentOn, server } = await strictHarness(() => reply)
      ctx.tools.register(ctx, probeTool('failing', fail))
      const agent = await agentOn(FLASH)
      expect(await ask(agent)).toEqual(failedWith('REPEATED_FAILURE'))
      expect(server.requests.map(({ raw }) => raw.includes('has failed 3 times'))).toEqual([
        false,
        false,
        false,
        true,
        true,
      ])
      await ask(agent)
      expect(server.requests).toHaveLength(10)
    },
  )

  test('is fine with changes in between, as when fixing a test', async () => {
    const rounds = Array.from({ length: 6 }, () => [call('failing'), call('change')]).flat()
    const { ctx, agentOn, server } = await strictHarness([...rounds, DONE])
    ctx.tools.register(ctx, probeTool('failing', fail))
    ctx.tools.register(
      ctx,
      probeTool('change', () => 'Changed.'),
    )
    expect(await ask(await agentOn(FLASH))).toEqual(COMPLETED)
    expect(server.requests.at(-1)!.raw).not.toContain('has failed')
  })
})

test('a tool times out, even one that ignores its signal; approvals and tools that opt out do not', async () => {
  const calls = ['hangs', 'deaf', 'waits', 'approved'].map((tool) => ({ tool }))
  const { ctx, agentOn } = await strictHarness([{ calls }, DONE], {
    patch: [{ id: 'tool-timeout', config: { seconds: 0.02 } }],
  })
  // Timers fire in order, so this outlasts the limit however slow the machine is.
  const outlast = () => sleep(40, 'In time.')
  const aborted = vi.fn(() => '')
  ctx.tools.register(
    ctx,
    probeTool('hangs', (_, { signal }) => untilAborted(signal).catch(aborted)),
  )
  ctx.tools.register(
    ctx,
    probeTool('deaf', () => NEVER as Promise<string>),
  )
  ctx.tools.register(ctx, { ...probeTool('waits', outlast), timeoutMs: Infinity })
  ctx.tools.register(
    ctx,
    probeTool('approved', () => 'In time.'),
  )
  ctx.on(
    'tools/pre-execute',
    async ({ tool }, next) => (tool.name === 'approved' ? { decision: 'ask', permissions: [] } : next()),
    true,
  )
  ctx.on('tools/approve', () => outlast().then(() => ({ decision: 'allow' })), true)
  const agent = await agentOn(FLASH)
  await ask(agent)
  expect(toolResults(agent).map(({ errorCode, text }) => errorCode ?? text)).toEqual([
    'TOOL_TIMEOUT',
    'TOOL_TIMEOUT',
    'In time.',
    'In time.',
  ])
  expect(aborted).toHaveBeenCalledOnce()
})

test('a tool that ignores a stop does not hold it up', async () => {
  const patch = [{ id: 'tool-timeout', config: { stopSeconds: 0.02 } }]
  const { ctx, agentOn } = await strictHarness([call('deaf')], { patch })
  const agent = await agentOn(FLASH)
  ctx.tools.register(
    ctx,
    probeTool('deaf', () => (agent.cancel(), NEVER as Promise<string>)),
  )
  expect(await ask(agent)).toEqual({ outcome: 'cancelled' })
  expect(toolResults(agent)).toMatchObject([{ errorCode: 'TOOL_OUTCOME_UNKNOWN' }])
})

describe('a budget', () => {
  test.each([{ tokens: 1 }, { dollars: 1e-9 }])(
    'of %o from the settings stops the session until it is lifted',
    async (budget) => {
      const { ctx, agentOn, server } = await strictHarness([call('probe'), DONE], { settings: { budget } })
      ctx.tools.register(
        ctx,
        probeTool('probe', () => 'ran'),
      )
      const agent = await agentOn(FLASH)
      expect(await ask(agent)).toEqual(failedWith('BUDGET_EXCEEDED'))
      expect(server.requests).toHaveLength(1)
      agent.session.append('budget/set', {})
      agent.wake()
      expect(await agent.idle()).toEqual(COMPLETED)
    },
  )

  test('counts subagents, and stops them too', async () => {
    const { ctx, agentOn } = await strictHarness(() => DONE)
    const parent = await agentOn(FLASH)
    parent.session.append('budget/set', { tokens: 1 })
    const runChild = async () => (await ctx.subagents.start(parent, { prompt: 'Go.' })).result
    expect(await runChild()).toMatchObject(COMPLETED)
    expect(await runChild()).toMatchObject(failedWith('BUDGET_EXCEEDED'))
    expect(await ask(parent)).toEqual(failedWith('BUDGET_EXCEEDED'))
  })
})
