import { expect, test, vi } from 'vitest'
import type { Agent } from '#core/agent/agent'
import { cast, endless } from '#testing/cast'
import { ask, eventsOf, testHarness, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'
import { goalState } from './events.ts'

const goalOf = ({ session }: Agent) => session.project(goalState).goal
const set = call('goal', { action: 'set', text: 'All tests pass' })
const complete = call('goal', { action: 'complete', text: 'They pass' })
const work = call('todo', { items: [] })
const rest = { text: 'So far so good' }
const until = (check: () => void) => vi.waitFor(check, { timeout: 10_000, interval: 10 })

test('a goal goes on across turns until the model completes it', async () => {
  const { newAgent, model } = await testHarness({ script: [set, rest, work, rest, complete, rest] })
  const agent = await newAgent()
  await ask(agent)
  expect(goalOf(agent)).toMatchObject({ status: 'complete', round: 2, note: 'They pass' })
  expect(model.requests[1]!.messages.at(-1)!.content).toContain('All tests pass')
  expect(eventsOf(agent, 'turn/end')).toHaveLength(3)
})

test('it ends with its budget, which the model cannot renew and the person can', async () => {
  const { newAgent, ctx } = await testHarness({
    patch: [{ id: 'goals', config: { rounds: 2 } }],
    script: [work, rest, set, rest, complete, rest],
  })
  const agent = await newAgent()
  await ctx.commands.run(agent, '/goal Ship it')
  await agent.idle()
  expect(toolResults(agent)[1]!.errorCode).toBe('NOT_ASKED')
  expect(goalOf(agent)).toMatchObject({ objective: 'Ship it', status: 'exhausted', round: 2 })
  await ctx.commands.run(agent, '/goal resume')
  await agent.idle()
  expect(goalOf(agent)).toMatchObject({ status: 'complete', round: 3, maxRounds: 4 })
})

test.each([
  ['only talks', () => rest, { status: 'blocked', round: 3 }],
  ['fails', () => ({ status: 400 }), { status: 'paused', round: 1 }],
])('it halts when the agent %s', async (_, script, expected) => {
  const { newAgent, ctx } = await testHarness({ script })
  const agent = await newAgent()
  await ctx.commands.run(agent, '/goal Ship it')
  await agent.idle()
  expect(goalOf(agent)).toMatchObject(expected)
})

test('the model cannot complete a goal that the person replaced while it was answering', async () => {
  const gate = Promise.withResolvers<void>()
  const { newAgent, ctx, model } = await testHarness({ script: [{ ...complete, hold: gate.promise }, endless] })
  const agent = await newAgent()
  await ctx.commands.run(agent, '/goal Old')
  await until(() => expect(model.requests).toHaveLength(1))
  await ctx.commands.run(agent, '/goal New')
  gate.resolve()
  await until(() => expect(model.requests).toHaveLength(2))
  expect(toolResults(agent)).toMatchObject([{ errorCode: 'GOAL_CHANGED' }])
  expect(goalOf(agent)).toMatchObject({ objective: 'New', status: 'active' })
  agent.cancel()
  expect(goalOf(agent)!.status).toBe('paused')
})

test('no round is spent while a background child works', async () => {
  const gate = Promise.withResolvers<void>()
  const { newAgent } = await testHarness({
    script: cast({
      Lead: [set, call('subagent', { prompt: 'Child', background: true }), rest, complete, rest],
      Child: [{ ...rest, hold: gate.promise }],
    }),
  })
  const agent = await newAgent()
  await ask(agent, 'Lead')
  gate.resolve()
  await agent.settled()
  expect(goalOf(agent)).toMatchObject({ status: 'complete', round: 0 })
})

test('a goal that a crash left active is paused, and a new message does not restart it', async () => {
  const { ctx, cwd, model } = await testHarness({ script: () => rest })
  const session = ctx.sessions.create({ cwd, preset: 'standard' })
  session.append('goal/changed', { revision: 1, goal: { objective: 'Ship', status: 'active', round: 1, maxRounds: 9 } })
  session.close()
  const agent = await ctx.agents.resume(session.id)
  await ask(agent)
  expect(goalOf(agent)).toMatchObject({ status: 'paused', round: 1 })
  expect(model.requests).toHaveLength(1)
})
