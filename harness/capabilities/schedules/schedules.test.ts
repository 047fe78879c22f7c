import { expect, test, vi } from 'vitest'
import { ask, eventsOf, testHarness, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'
import { scheduleList } from './events.ts'

const HOUR = 3_600_000
const done = { text: 'Done' }
const until = (check: () => void) => vi.waitFor(check, { timeout: 10_000, interval: 10 })

test('a one-off schedule starts a turn, once', async () => {
  const { newAgent, model } = await testHarness({
    script: [call('schedule', { prompt: 'Check CI', after: 0 }), done, done],
  })
  const agent = await newAgent()
  await ask(agent)
  await until(() => expect(eventsOf(agent, 'turn/end')).toHaveLength(2))
  expect(model.requests[2]!.messages.at(-1)!.content).toMatch(/Check CI$/)
  expect(agent.session.project(scheduleList)).toEqual([])
})

test('after a restart, missed repeats are sent as one and the rhythm holds', async () => {
  const first = await testHarness()
  const { id } = await first.newAgent()
  const at = Date.now() - 3.5 * HOUR
  first.ctx.schedules.add(first.ctx.agents.get(id)!, { prompt: 'Check CI', at, everyMs: HOUR })
  await first.dispose()
  const { ctx, model } = await testHarness({ scratch: first.scratch, script: () => done })
  await ctx.schedules.wakeDue()
  const agent = ctx.agents.get(id)!
  await until(() => expect(eventsOf(agent, 'turn/end')).toHaveLength(1))
  expect(model.requests).toHaveLength(1)
  const [next] = agent.session.project(scheduleList)
  expect(next).toMatchObject({ at: at + 4 * HOUR, left: 99 })
  expect(ctx.sessions.fork(id).project(scheduleList)).toEqual([])
  ctx.schedules.cancel(agent, next!.id)
  expect(ctx.state.entries('schedule:')).toEqual([])
})

test('times are checked, and a local time is taken as local', async () => {
  const day = new Date(Date.now() + 48 * HOUR).toISOString().slice(0, 10)
  const bad = [
    {},
    { after: -1 },
    { at: 'tomorrow 1' },
    { at: '2001-01-01T09:00' },
    { after: 1e9 },
    { after: 1, every: 1e18 },
  ]
  const calls = [...bad, { at: `${day}T09:00` }].map((when) => ({
    tool: 'schedule',
    args: { prompt: 'Check', ...when },
  }))
  const { newAgent } = await testHarness({ script: [{ calls }, done] })
  const agent = await newAgent()
  await ask(agent)
  expect(toolResults(agent).map(({ errorCode }) => errorCode)).toEqual([...bad.map(() => 'BAD_TIME'), undefined])
  expect(new Date(agent.session.project(scheduleList)[0]!.at).getHours()).toBe(9)
})
