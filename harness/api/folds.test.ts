import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import type { SessionEvent } from '#core/session/events'
import { cast } from '#testing/cast'
import { bash, done, write } from '#testing/changes'
import { ask, eventsOf, testHarness } from '#testing/harness'
import { longLog } from '#testing/long-log'
import { call } from '#testing/scripted-model'
import { fileHistory } from './changes.ts'
import { compactionLock, spending } from './context.ts'
import { conversation } from './conversation.ts'
import { Folds } from './folds.ts'
import { jobList, workflowSteps } from './jobs.ts'
import { inbox, summary, type Projection } from './log.ts'
import { nextRequest } from './replay.ts'
import { activity, children, goalState, scheduleList, todoList } from './team.ts'

const header = { id: 's', cwd: '/', preset: 'standard', createdAt: 0 }
const PROJECTIONS: Projection<unknown>[] = [
  conversation(['job/started']),
  summary,
  spending,
  nextRequest,
  activity,
  children,
  jobList,
  workflowSteps,
  todoList,
  goalState,
  scheduleList,
  compactionLock,
  inbox,
  fileHistory,
]

async function expectSeeksToEqualPlay(logs: fc.Arbitrary<readonly SessionEvent[]>, longest: number) {
  const seeks = fc.array(fc.tuple(fc.nat(longest), fc.boolean()), { minLength: 5, maxLength: 12 })
  await fc.assert(
    fc.property(logs, fc.integer({ min: 1, max: 40 }), seeks, (events, spacing, places) => {
      // Copies, so that a projection that changes an event's data cannot agree with itself.
      const live = new Folds(header, structuredClone(events), spacing)
      const replay = live.branch()
      for (const [length, isLive] of places) {
        const upTo = structuredClone(events.slice(0, length))
        for (const projection of PROJECTIONS) {
          const played = upTo.reduce(projection.apply, projection.init(header))
          expect((isLive ? live : replay).at(projection, length)).toEqual(played)
        }
      }
    }),
    { numRuns: 30, seed: 6 },
  )
}

test('seeking to any event, in any order, gives the state that playing to it gives', async () => {
  await expectSeeksToEqualPlay(
    fc.integer({ min: 1, max: 1e6 }).map((seed) => longLog(300, seed)),
    300,
  )
})

test(
  'so it does in a real log, with subagents, a goal, to-dos, schedules, a job, a workflow and changes',
  { timeout: 60_000 },
  async () => {
    const todo = (status: string) => call('todo', { items: [{ text: 'Ship', status }] })
    const { newAgent } = await testHarness({
      profile: 'web',
      script: cast({
        Lead: [
          call('goal', { action: 'set', text: 'It ships' }),
          todo('active'),
          call('schedule', { prompt: 'Check', every: 60 }),
          call('subagent', { prompt: 'Help' }),
          call('workflow', { script: `return parallel([agent('Look'), agent('Look')])` }),
          bash('echo b >> a'),
          bash('echo job', { background: true }),
          call('schedule', { prompt: 'Later', after: 60 }),
          todo('done'),
          call('goal', { action: 'complete', text: 'Shipped' }),
          done,
          done,
        ],
        Help: [write('a', 'a'), done],
        Look: [done],
      }),
    })
    const agent = await newAgent()
    await ask(agent, 'Lead')
    await vi.waitFor(() => expect(eventsOf(agent, 'job/ended')).not.toEqual([]), { timeout: 20_000 })
    await agent.idle()
    const events = structuredClone(agent.session.events)
    for (const projection of [
      children,
      jobList,
      workflowSteps,
      todoList,
      goalState,
      scheduleList,
      fileHistory,
    ] as Projection<unknown>[])
      expect(events.reduce(projection.apply, projection.init(header))).not.toEqual(projection.init(header))
    expect(eventsOf(agent, 'files/changed').map(({ by }) => by)).toEqual(['tool', 'command'])
    await expectSeeksToEqualPlay(fc.constant(events), events.length)
  },
)

test('a seek folds no more than the events since a snapshot', () => {
  let applied = 0
  const counter: Projection<number> = {
    init: () => 0,
    apply: (count) => (applied++, count + 1),
    copy: (count) => count,
  }
  const folds = new Folds(header, longLog(1000), 100)
  folds.at(counter, 1000)
  applied = 0
  expect([250, 930, 30].map((length) => folds.branch().at(counter, length))).toEqual([250, 930, 30])
  expect(applied).toBe(50 + 30 + 30)
})
