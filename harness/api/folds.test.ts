import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { longLog } from '#testing/long-log'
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

test('seeking to any event, in any order, gives the state that playing to it gives', async () => {
  const seeks = fc.array(fc.tuple(fc.nat(300), fc.boolean()), { minLength: 5, maxLength: 12 })
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 1e6 }), fc.integer({ min: 1, max: 40 }), seeks, (seed, spacing, places) => {
      const events = longLog(300, seed)
      const live = new Folds(header, events, spacing)
      const replay = live.branch()
      for (const [length, isLive] of places) {
        for (const projection of PROJECTIONS) {
          const played = events.slice(0, length).reduce(projection.apply, projection.init(header))
          expect((isLive ? live : replay).at(projection, length)).toEqual(played)
        }
      }
    }),
    { numRuns: 30, seed: 6 },
  )
})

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
