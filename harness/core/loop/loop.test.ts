import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test, vi } from 'vitest'
import { ask, eventsOf, testHarness, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'
import { probeTool, untilAborted } from '#testing/tools'
import { currentAgent } from '../agent/agent.ts'
import { textOf, userMessage } from '../llm/messages.ts'

const DONE = { text: 'Done.' }
const NEVER = new Promise(() => {})
const calls = (...list: [string, string][]) => ({ calls: list.map(([tool, tag]) => ({ tool, args: { tag } })) })

test('each request extends the one before, byte for byte, across turns and a restart', async () => {
  const first = await testHarness({ script: [{ ...call('probe'), reasoning: 'Hm.' }, DONE, DONE] })
  first.ctx.tools.register(
    first.ctx,
    probeTool('probe', () => 'é😀'),
  )
  const agent = await first.newAgent()
  await ask(agent)
  first.ctx.tools.register(
    first.ctx,
    probeTool('late', () => ''),
  )
  await ask(agent)
  await first.dispose()

  const second = await testHarness({ scratch: first.scratch, script: [DONE] })
  const resumed = await second.ctx.agents.resume(agent.id)
  await ask(resumed)
  const bodies = [...first.model.requests, ...second.model.requests].map(({ raw }) => raw)
  expect(bodies).toHaveLength(4)
  bodies.slice(1).forEach((body, index) => expect(body.startsWith(bodies[index]!.slice(0, -2))).toBe(true))
  expect(eventsOf(resumed, 'request/header')).toHaveLength(1)
})

test('a changed header is logged, and messages that are not logged are refused', async () => {
  const { ctx, newAgent, model } = await testHarness({ script: () => DONE })
  const agent = await newAgent()
  await ask(agent)
  agent.session.append('model/selected', { model: { provider: 'deepseek', id: 'deepseek-v4-pro' } })
  await ask(agent)
  expect(eventsOf(agent, 'request/header').map((header) => header.model.id)).toEqual([
    'deepseek-flash',
    'deepseek-v4-pro',
  ])

  ctx.on('agent/request', async (_, next) => {
    const request = await next()
    return { ...request, messages: [...request.messages, userMessage('Off the record')] }
  })
  expect(await ask(agent)).toMatchObject({ outcome: 'failed', error: { code: 'UNLOGGED_INPUT' } })
  expect(model.requests).toHaveLength(2)
})

test('deltas are kept in runs, with the message', async () => {
  const { newAgent } = await testHarness({ script: [{ reasoning: 'abcde', text: 'x'.repeat(4000), piece: 4 }] })
  const agent = await newAgent()
  await ask(agent)
  const [{ runs }] = eventsOf(agent, 'assistant/message')
  expect(runs.map(({ block, sizes, gaps }) => [block, sizes.length, gaps.length, sizes[0]])).toEqual([
    [0, 2, 2, 4],
    [1, 1000, 1000, 4],
  ])
  expect(agent.session.events.length).toBeLessThan(30)
})

test('parallel calls overlap up to the limit, others run alone, and results keep the model’s order', async () => {
  const { ctx, newAgent, model } = await testHarness({
    patch: [{ id: 'loop', config: { maxParallelCalls: 2 } }],
    script: [calls(['both', 'a'], ['both', 'b'], ['both', 'c'], ['alone', 'd'], ['both', 'e']), DONE],
  })
  const trace: string[] = []
  const work = async (tag: string) => {
    trace.push(`+${tag}`)
    await (tag === 'a' ? vi.waitFor(() => expect(trace).toContain('-c')) : sleep(1))
    trace.push(`-${tag}`)
    return tag
  }
  ctx.tools.register(ctx, probeTool('both', work, true))
  ctx.tools.register(ctx, probeTool('alone', work))
  await ask(await newAgent())
  expect(trace.join(' ')).toBe('+a +b -b +c -c -a +d -d +e -e')
  const sent = model.requests[1]!.messages.filter(({ role }) => role === 'tool')
  expect(sent.map(({ content }) => content)).toEqual(['a', 'b', 'c', 'd', 'e'])
})

test('a call is stored before it runs, and knows its agent across timers', async () => {
  const { ctx, newAgent } = await testHarness({
    script: ({ messages }) => (messages.at(-1)!.role === 'tool' ? DONE : call('probe')),
  })
  const probe = probeTool('probe', async (_, { agent }) => {
    const stored = ctx.store.read(agent.id).at(-1)!.type
    await sleep(5)
    return `${stored} ${currentAgent()?.id}`
  })
  ctx.tools.register(ctx, probe)
  const agents = [await newAgent(), await newAgent()]
  await Promise.all(agents.map((agent) => ask(agent)))
  expect(agents.map((agent) => toolResults(agent)[0]!.text)).toEqual(agents.map(({ id }) => `tool/start ${id}`))
})

describe('the inbox', () => {
  test('steering and injections join the next step, and a follow-up waits for its own turn', async () => {
    const { ctx, newAgent, model } = await testHarness({ script: [call('probe'), DONE, DONE] })
    const agent = await newAgent()
    const probe = probeTool('probe', () => {
      agent.followup(userMessage('later'))
      agent.inject(userMessage('aside'))
      agent.steer(userMessage('now'))
      return 'result'
    })
    ctx.tools.register(ctx, probe)
    await ask(agent)
    const tails = model.requests.map(({ messages }) => messages.slice(-3).map(({ content }) => content))
    expect(tails.slice(1)).toEqual([
      ['result', 'aside', 'now'],
      ['now', 'Done.', 'later'],
    ])
    expect(eventsOf(agent, 'turn/end')).toHaveLength(2)
  })

  test('an injection wakes no one', async () => {
    const { newAgent } = await testHarness()
    const agent = await newAgent()
    agent.inject(userMessage('aside'))
    expect([agent.busy, await agent.idle(), agent.inbox.length]).toEqual([false, undefined, 1])
  })

  test('listeners add to a step and keep a turn going', async () => {
    const { ctx, newAgent, model } = await testHarness({ script: [DONE, DONE] })
    ctx.on('agent/pre-step', ({ messages, opensTurn }) => {
      if (opensTurn) messages.push(userMessage('added'))
    })
    ctx.once('agent/turn-stopping', (agent) => agent.steer(userMessage('one more thing')))
    const agent = await newAgent()
    await ask(agent)
    expect(model.requests.map(({ messages }) => messages.at(-1)!.content)).toEqual(['added', 'one more thing'])
    expect(eventsOf(agent, 'turn/end')).toHaveLength(1)
  })
})

describe('stopping', () => {
  test('in mid-reply keeps what was said, and holds queued messages until the next one', async () => {
    const { newAgent, model } = await testHarness({
      script: [{ text: 'Half a', ...call('probe'), hold: NEVER }, DONE, DONE],
    })
    const agent = await newAgent()
    const ended = ask(agent)
    agent.followup(userMessage('queued'))
    await vi.waitFor(() => expect(agent.session.live).toHaveLength(2), 10_000)
    agent.cancel()
    expect(await ended).toEqual({ outcome: 'cancelled' })
    expect(textOf(agent.session.history.at(-2)!.content)).toBe('Half a')
    expect(toolResults(agent)).toMatchObject([{ errorCode: 'TOOL_NOT_STARTED' }])
    expect(model.requests).toHaveLength(1)
    await ask(agent, 'next')
    expect(model.requests.slice(1).map(({ messages }) => messages.at(-1)!.content)).toEqual(['queued', 'next'])
  })

  test('in mid-call answers every call, and starts no more', async () => {
    const { ctx, newAgent } = await testHarness({ script: [calls(['probe', 'a'], ['probe', 'b']), DONE] })
    const probe = probeTool('probe', (_, { agent, signal }) => {
      setImmediate(() => agent.cancel())
      return untilAborted(signal)
    })
    ctx.tools.register(ctx, probe)
    const agent = await newAgent()
    expect(await ask(agent)).toEqual({ outcome: 'cancelled' })
    expect(toolResults(agent).map(({ errorCode }) => errorCode)).toEqual(['CANCELLED', 'TOOL_NOT_STARTED'])
    expect(await ask(agent)).toEqual({ outcome: 'completed' })
  })
})

test('a request-error listener gets a failed request sent again', async () => {
  const { ctx, newAgent } = await testHarness({ script: [{ status: 400 }, DONE, { status: 400 }] })
  ctx.once('agent/request-error', () => 'retry')
  const agent = await newAgent()
  expect(await ask(agent)).toEqual({ outcome: 'completed' })
  expect(await ask(agent)).toMatchObject({ outcome: 'failed' })
  expect(eventsOf(agent, 'request/error')).toHaveLength(2)
})

test('a message that is taken back while its step is prepared is not sent, and no empty request is', async () => {
  const { ctx, newAgent, model } = await testHarness({ script: [DONE, DONE] })
  const agent = await newAgent()
  await ask(agent)
  ctx.on('agent/pre-step', ({ messages }) => {
    const regretted = messages.find(({ content }) => textOf(content) === 'Regretted')
    if (regretted) agent.session.append('inbox/dropped', { id: regretted.id })
  })
  await ask(agent, 'Regretted')
  expect(model.requests).toHaveLength(1)
  agent.followup(userMessage('Regretted'))
  await ask(agent, 'Wanted')
  expect(model.requests[1]!.raw).toContain('Wanted')
  expect(model.requests[1]!.raw).not.toContain('Regretted')
})
