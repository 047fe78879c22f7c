import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { textOf } from '#core/llm/messages'
import type { SessionEvent } from '#core/session/events'
import { longLog } from '#testing/long-log'
import { Lane } from './lane.ts'
import { IDLE_MS, Timeline } from './timeline.ts'

const log = (...rows: [number, string, object?][]) =>
  rows.map(([time, type, data = {}], seq) => ({ seq, time, type, data }) as SessionEvent)
const reply = { message: { content: [] }, runs: [] }
const result = (callId: string, errorCode?: string) => ({ message: { callId, errorCode } })
const lengths = ({ spans }: Lane) => spans.map(({ kind, from, to }) => `${kind} ${Math.round(to!.at - from.at)}`)

test('work keeps its length, and waits for the person are cut, even while a parent waits for that child', () => {
  const parent = log(
    [0, 'step/start'],
    [2000, 'assistant/message', reply],
    [2000, 'tool/call', { callId: 'a' }],
    [2000, 'subagent/started', { callId: 'a' }],
    [65_000, 'tool/result', result('a')],
  )
  const child = log(
    [2000, 'tool/call', { callId: 'b' }],
    [2000, 'person/asked', { id: 'q' }],
    [62_000, 'person/settled', { id: 'q' }],
    [65_000, 'tool/result', result('b')],
  )
  const { lanes, cuts } = new Timeline([new Lane('p', parent), new Lane('c', child)])
  expect(lanes.map(lengths)).toEqual([
    ['model 2000', `tool ${3000 + IDLE_MS}`],
    [`tool ${3000 + IDLE_MS}`, `waiting ${IDLE_MS}`],
  ])
  expect(cuts).toMatchObject([{ value: 60_000 }])
})

test('a call that a crash left open does not last until the next launch', () => {
  const day = 86_400_000
  const events = log(
    [0, 'tool/call', { callId: 'a' }],
    [day, 'tool/result', result('a', 'TOOL_OUTCOME_UNKNOWN')],
    [day, 'step/end'],
    [day, 'turn/end', { outcome: 'interrupted' }],
  )
  expect(new Timeline([new Lane('s', events)]).end).toBeLessThan(1)
})

test('each event has its own time, however the logs arrive, and a reply grows to the text that is logged', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 1e6 }), fc.nat(100), (seed, cut) => {
      const events = longLog(100, seed)
      const arrived = events.slice(0, cut)
      const lane = new Lane('s', arrived)
      const grown = new Timeline([lane])
      arrived.push(...events.slice(cut))
      grown.grow()
      const whole = new Timeline([new Lane('s', events)])
      expect(grown.entries.map(({ at }) => at)).toEqual(whole.entries.map(({ at }) => at))
      expect(grown.entries.map(({ at }) => lane.lengthAt(at))).toEqual(events.map(({ seq }) => seq + 1))

      const { at, span, event } = grown.entries.find((entry) => entry.event.type === 'assistant/message')!
      const text = textOf((event as SessionEvent<'assistant/message'>).data.message.content)
      const shown = [span!.from.at + 399, span!.from.at + 401, at - 1, at].map((time) => lane.streamAt(time)[0]?.text)
      expect(shown).toEqual([undefined, 'Step', text, undefined])
    }),
    { numRuns: 25, seed: 6 },
  )
})
