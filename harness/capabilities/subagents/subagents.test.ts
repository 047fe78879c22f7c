import { expect, test, vi } from 'vitest'
import type { Agent } from '#core/agent/agent'
import { textOf } from '#core/llm/messages'
import { callTool } from '#testing/call-tool'
import { cast, endless } from '#testing/cast'
import { ask, eventsOf, testHarness, toolResults } from '#testing/harness'
import { call, type WireRequest } from '#testing/scripted-model'
import { children } from './events.ts'

const spawn = (prompt: string, more: object = {}) => call('subagent', { prompt, ...more })
const control = (action: string, name?: string, text?: string) => call('subagent_control', { action, name, text })
const echo = (request: WireRequest) => ({ text: request.messages.at(-1)!.content })
const outcomes = ({ session }: Agent) => session.project(children).map(({ name, end }) => [name, end?.outcome])
const lastText = ({ session }: Agent) => textOf(session.history.at(-1)!.content)
const until = (check: () => void) => vi.waitFor(check, { timeout: 10_000, interval: 10 })
const limits = (config: object) => [{ id: 'subagents', config }]

test('a fresh child sees only its task, reports back and is closed', async () => {
  const { newAgent, model, ctx } = await testHarness({
    script: cast({ Lead: [spawn('Count files'), { text: 'Done' }], Count: [{ text: 'Seven.' }] }),
  })
  const lead = await newAgent()
  await ask(lead, 'Lead: a secret')
  expect(toolResults(lead)).toEqual([{ text: 'Subagent "Count files" finished. Its report:\nSeven.' }])
  expect(model.requests[1]!.raw).not.toContain('a secret')
  expect(ctx.agents.list()).toEqual([lead])
  expect(ctx.store.list({ parentId: lead.id })).toMatchObject([{ title: 'Count files', status: 'completed' }])
})

test('a fork extends its parent’s request byte for byte, with a schema too', async () => {
  const schema = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] }
  const { newAgent, model } = await testHarness({
    script: cast({
      Lead: [control('list'), spawn('Count', { context: 'fork', schema }), { text: 'Done' }],
      Count: [{ text: '{"n": "seven"}' }, { text: 'Here:\n```json\n{"n": 7}\n```' }],
    }),
  })
  const lead = await newAgent()
  await ask(lead, 'Lead')
  const [, parent, fork, corrected] = model.requests
  expect(fork!.raw.startsWith(parent!.raw.slice(0, -2))).toBe(true)
  expect(corrected!.messages.at(-1)!.content).toContain('#/n')
  expect(toolResults(lead)[1]!.text).toMatch(/\{"n":7\}$/)
})

test.each([
  ['never matches', { type: 'integer' }, 'INVALID_OUTPUT'],
  ['would take forever to check', { type: 'string', pattern: '^(a+)+$' }, 'BAD_SCHEMA'],
])('a child fails if its answer %s', async (_, schema, code) => {
  const { newAgent, ctx } = await testHarness({ script: () => ({ text: `"${'a'.repeat(60)}!"` }) })
  const { result } = await ctx.subagents.start(await newAgent(), { prompt: 'Count', schema })
  expect(await result).toMatchObject({ outcome: 'failed', error: { code }, output: undefined })
})

test('a failed child is reported as failed, whatever it said', async () => {
  const { newAgent } = await testHarness({
    script: cast({
      Lead: [spawn('Try'), { text: 'Done' }],
      Try: [{ text: 'All is well!', ...control('list') }, { status: 400 }],
    }),
  })
  const lead = await newAgent()
  await ask(lead, 'Lead')
  expect(toolResults(lead)).toEqual([{ text: expect.stringContaining('"Try" failed'), errorCode: 'SUBAGENT_FAILED' }])
})

test('background children wake their parents, and a child settles only after its own', async () => {
  const gate = Promise.withResolvers<void>()
  const { newAgent, model } = await testHarness({
    script: cast({
      Lead: [spawn('Middle', { background: true }), { text: 'Waiting' }, echo],
      Middle: [spawn('Leaf', { background: true }), { text: 'Waiting' }, echo],
      Leaf: [{ text: 'Found it', hold: gate.promise }],
    }),
  })
  const lead = await newAgent()
  await ask(lead, 'Lead')
  await until(() => expect(model.requests).toHaveLength(5))
  expect(outcomes(lead)).toEqual([['Middle', undefined]])
  gate.resolve()
  expect(await lead.settled()).toEqual({ outcome: 'completed' })
  expect(lastText(lead)).toMatch(/"Middle" finished[^]*"Leaf" finished[^]*Found it/)
})

test('stopping a parent stops its tree, and the news does not wake it', async () => {
  const { newAgent, model, ctx } = await testHarness({
    script: cast({
      Lead: [spawn('Middle', { background: true }), { text: 'Waiting' }],
      Middle: [spawn('Leaf')],
      Leaf: [endless],
    }),
  })
  const lead = await newAgent()
  await ask(lead, 'Lead')
  await until(() => expect(model.requests).toHaveLength(4))
  const settled = lead.settled()
  lead.cancel()
  expect(await settled).toEqual({ outcome: 'cancelled' })
  expect(lead.session.summary.status).toBe('cancelled')
  await until(() => expect(ctx.agents.list()).toEqual([lead]))
  expect(outcomes(lead)).toEqual([['Middle', 'cancelled']])
  expect(lead.inbox).toMatchObject([{ delivery: 'inject', message: { label: 'Middle was stopped' } }])
  expect(model.requests).toHaveLength(4)
})

test('a parent lists, interrupts and messages its children', async () => {
  const { newAgent } = await testHarness({
    script: cast({
      Lead: [
        spawn('Slow', { background: true }),
        control('list'),
        control('interrupt', 'Slow'),
        control('message', 'Slow', 'More'),
        control('message', 'Nobody', 'More'),
        { text: 'Done' },
      ],
      Slow: [endless],
    }),
  })
  const lead = await newAgent()
  await ask(lead, 'Lead')
  expect(toolResults(lead).slice(1)).toMatchObject([
    { text: '"Slow" is working' },
    { text: expect.stringContaining('"Slow" was stopped') },
    { errorCode: 'NOT_CONTINUABLE' },
    { errorCode: 'NO_SUBAGENT', text: expect.stringContaining('Yours are: "Slow"') },
  ])
})

test('a continuable child goes on after a restart, with its history', async () => {
  const script = cast({
    Lead: [spawn('Remember 42', { name: 'Memo', continuable: true }), { text: 'Done' }],
    Remember: [{ text: 'Noted' }],
    Again: [control('message', 'Memo', 'Recall'), echo, echo],
    Recall: [({ raw }) => ({ text: raw.includes('Remember 42') ? 'It was 42' : 'No idea' })],
  })
  const first = await testHarness({ script })
  const { id } = await first.newAgent()
  await ask(first.ctx.agents.get(id)!, 'Lead')
  await first.dispose()
  const lead = await (await testHarness({ script, scratch: first.scratch })).ctx.agents.resume(id)
  await ask(lead, 'Again')
  await lead.settled()
  expect(lastText(lead)).toContain('It was 42')
})

test('a child that a crash left working is reported as interrupted', async () => {
  const { ctx, cwd } = await testHarness()
  const session = ctx.sessions.create({ cwd, preset: 'standard' })
  session.append('subagent/started', { id: 'gone', name: 'Scout', continuable: true })
  session.close()
  const lead = await ctx.agents.resume(session.id)
  expect(outcomes(lead)).toEqual([['Scout', 'interrupted']])
  expect(lead.inbox).toMatchObject([{ delivery: 'inject' }])
})

test('the person can message a closed child: its parent comes back, and hears of it without waking', async () => {
  const { newAgent, ctx } = await testHarness({ script: () => ({ text: 'Yes' }) })
  const before = await newAgent()
  const { id, result } = await ctx.subagents.start(before, { prompt: 'Scout' })
  await result
  await before.dispose()
  await ask(await ctx.agents.resume(id))
  const lead = ctx.agents.get(before.id)!
  await until(() => expect(eventsOf(lead, 'subagent/settled')).toHaveLength(2))
  expect(lead.inbox).toMatchObject([{ delivery: 'inject' }])
})

test('depth is limited', async () => {
  const { newAgent, model } = await testHarness({
    patch: limits({ maxDepth: 2 }),
    script: cast({ Go: [spawn('Go'), echo] }),
  })
  const lead = await newAgent()
  await ask(lead)
  expect(model.requests).toHaveLength(6)
  expect(lastText(lead)).toContain('nest at most 2 deep')
})

test('children past the limit wait their turn, and nested ones cannot deadlock', async () => {
  const { newAgent, ctx } = await testHarness({
    patch: limits({ maxRunning: 2, maxUnsettled: 6 }),
    script: cast({ Middle: [spawn('Leaf'), { text: 'Done' }], Leaf: [{ text: 'Done' }] }),
  })
  const lead = await newAgent()
  const working = new Set<string>()
  let most = 0
  ctx.on('session/event', ({ id, header }, { type }) => {
    if (header.parentId !== lead.id) return
    if (type === 'step/start') most = Math.max(most, working.add(id).size)
    if (type === 'turn/end') working.delete(id)
  })
  const starts = Array.from({ length: 7 }, () => ctx.subagents.start(lead, { prompt: 'Middle' }))
  await expect(starts.pop()).rejects.toMatchObject({ code: 'TOO_MANY_SUBAGENTS' })
  const runs = await Promise.all(starts)
  for (const { result } of runs) expect(await result).toMatchObject({ outcome: 'completed' })
  expect(new Set(runs.map(({ name }) => name)).size).toBe(6)
  expect(most).toBe(2)
})

test('a background child is a job, which can be waited for and stopped', async () => {
  const { newAgent } = await testHarness({
    script: cast({
      Lead: [
        spawn('Slow', { background: true }),
        call('job', { id: 'job-1', until: 'subagent_control list' }),
        call('job', { id: 'job-1', stop: true }),
        echo,
      ],
      Slow: [control('list'), endless],
    }),
  })
  const lead = await newAgent()
  await ask(lead, 'Lead')
  expect(toolResults(lead)[1]!.text).toContain('subagent_control list')
  expect(outcomes(lead)).toEqual([['Slow', 'cancelled']])
  expect(lastText(lead)).toContain('"Slow" was stopped')
})

test.each(['fresh', 'fork'])(
  'a %s child has its parent’s sandbox, narrows with it and cannot widen it',
  async (provider) => {
    const { newAgent, ctx } = await testHarness({ script: () => ({ text: 'Ready' }) })
    const lead = await newAgent()
    const { id, result } = await ctx.subagents.start(lead, { prompt: 'Wait', provider, continuable: true })
    await result
    const child = ctx.agents.get(id)!
    const touch = async (file: string) => (await callTool(ctx, child, 'bash', { command: `touch ${file}` })).errorCode
    ctx.sandbox.setMode(child, 'danger-full-access')
    expect(ctx.sandbox.mode(child)).toBe('workspace-write')
    expect(await touch('inside')).toBeUndefined()
    ctx.sandbox.setMode(lead, 'read-only')
    expect(await touch('inside')).toBe('EXIT_NONZERO')
  },
)

test('no child outlives a closing parent, whose permissions hold it', async () => {
  const { ctx, newAgent, cwd } = await testHarness()
  const parent = await newAgent()
  const child = await ctx.agents.create({ cwd, parentId: parent.id })
  let late: unknown
  ctx.on('agent/disposing', async (agent) => {
    if (agent === parent) late ??= await ctx.agents.resume(child.id).catch((error) => error.code)
  })
  await parent.dispose()
  expect(late).toBe('SESSION_BUSY')
  expect(ctx.agents.list()).toEqual([])
  await expect(parent.exclusive(async () => {})).rejects.toMatchObject({ code: 'SESSION_CLOSED' })
  await ctx.agents.resume(child.id)
  expect(ctx.agents.list()).toHaveLength(2)
})

test('a stop that comes while a child is reopened for a message leaves that child at rest', async () => {
  const script = [spawn('Task', { name: 'Kid', continuable: true }), { text: 'Report' }, { text: 'Done.' }]
  const { ctx, newAgent } = await testHarness({ script: [...script, control('message', 'Kid', 'More'), endless] })
  const parent = await newAgent()
  await ask(parent)
  const { id } = parent.session.project(children)[0]!
  await ctx.agents.get(id)!.dispose()
  ctx.on('agent/created', () => parent.cancel())
  expect(await ask(parent)).toEqual({ outcome: 'cancelled' })
  expect(ctx.agents.get(id)).toMatchObject({ busy: false, inbox: [] })
})

test('a deletion wins over whatever reopens the tree meanwhile', async () => {
  const { ctx, newAgent, cwd } = await testHarness()
  const parent = await newAgent()
  const child = await ctx.agents.create({ cwd, parentId: parent.id })
  await parent.dispose()
  const reopening = Promise.allSettled([ctx.agents.resume(child.id)])
  await ctx.agents.delete(parent.id)
  await reopening
  expect([ctx.agents.list(), ctx.store.list({})]).toEqual([[], []])
})
