import { readFileSync } from 'node:fs'
import path from 'node:path'
import Sqlite from 'better-sqlite3'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { ask, testHarness } from '#testing/harness'
import { probeTool } from '#testing/tools'
import { textOf, userMessage } from '../llm/messages.ts'
import { openWork } from './open-work.ts'
import { surface } from './surface.ts'

const TWO_CALLS = { calls: ['a', 'b'].map((tag) => ({ tool: 'probe', args: { tag } })) }

async function sessionWithCalls() {
  const harness = await testHarness({ script: [TWO_CALLS, { text: 'Done.' }] })
  const ran: string[] = []
  harness.ctx.tools.register(
    harness.ctx,
    probeTool('probe', (tag) => (ran.push(tag), tag)),
  )
  const agent = await harness.newAgent()
  await ask(agent)
  return { ...harness, ran, session: agent.session }
}

test('events are numbered and frozen, and read back as they were written', async () => {
  const { ctx, session } = await sessionWithCalls()
  session.commit()
  expect(session.events.map(({ seq }) => seq)).toEqual([...session.events.keys()])
  expect(ctx.store.read(session.id)).toEqual(session.events)
  expect(() => Object.assign(session.history[0]!.content[0]!, { text: 'changed' })).toThrow(/read only/)
})

test('a log cut at any event opens with a valid history, and reruns nothing', async () => {
  const { ctx, session, ran, cwd } = await sessionWithCalls()
  const outcomes = new Set<string>()
  for (const length of session.events.keys()) {
    const cut = ctx.sessions.create({ cwd, preset: 'standard' }, session.events.slice(0, length))
    cut.close()
    const reopened = ctx.sessions.open(cut.id)
    expect(reopened.project(openWork)).toEqual({ turn: false, step: false, calls: new Map() })
    expect(reopened.summary.status).not.toBe('running')
    outcomes.add(
      reopened.history.flatMap((message) => (message.role === 'tool' ? (message.errorCode ?? 'ok') : [])).join(),
    )
  }
  expect([...outcomes]).toEqual([
    '',
    'TOOL_NOT_STARTED,TOOL_NOT_STARTED',
    'TOOL_OUTCOME_UNKNOWN,TOOL_NOT_STARTED',
    'ok,TOOL_NOT_STARTED',
    'ok,TOOL_OUTCOME_UNKNOWN',
    'ok,ok',
  ])
  expect(ran).toEqual(['a', 'b'])
})

test('a fork starts at a boundary and leaves its source alone', async () => {
  const { ctx, session } = await sessionWithCalls()
  const after = (type: string) => session.events.findIndex((event) => event.type === type) + 1
  expect(() => ctx.sessions.fork(session.id, after('tool/result'))).toThrow(/call is open/)
  const fork = ctx.sessions.fork(session.id, after('step/end'))
  expect(fork.history).toEqual(session.history.slice(0, -1))
  expect(fork.summary).toMatchObject({ status: 'new', tokens: 0 })
  expect(session.summary.status).toBe('completed')
})

test('a replace that would part a call from its result is refused and not logged', async () => {
  const { session } = await sessionWithCalls()
  const { seqs } = session.project(surface)
  const edits = [{ from: seqs[0]!, to: seqs.at(-3)!, message: userMessage('Summary') }]
  expect(() => session.append('surface/replace', { reason: 'test', edits })).toThrow(/part a call/)
  expect(session.events.some(({ type }) => type === 'surface/replace')).toBe(false)
})

test('the incremental history equals a plain list, and the history rebuilt from storage', async () => {
  const { ctx, cwd } = await testHarness()
  const operation = fc.oneof(fc.string({ unit: 'grapheme' }), fc.tuple(fc.nat(), fc.nat()))
  const property = fc.property(fc.array(operation, { maxLength: 30 }), (operations) => {
    const session = ctx.sessions.create({ cwd, preset: 'standard' })
    const expected: string[] = []
    for (const each of operations) {
      if (typeof each === 'string') {
        session.append('user/message', { message: userMessage(each) })
        expected.push(each)
      } else if (expected.length > 0) {
        const [first = 0, last = 0] = each.map((index) => index % expected.length).sort((a, b) => a - b)
        const { seqs } = session.project(surface)
        const edits = [{ from: seqs[first]!, to: seqs[last]!, message: userMessage('Summary') }]
        session.append('surface/replace', { reason: 'test', edits })
        expected.splice(first, last - first + 1, 'Summary')
      }
      expect(session.history.map(({ content }) => textOf(content))).toEqual(expected)
    }
    session.close()
    expect(ctx.sessions.edit(session.id, ({ history }) => history)).toEqual(session.history)
  })
  await fc.assert(property, { seed: 1, numRuns: 50 })
})

test('an unknown event type refuses to open, unless it is ignorable', async () => {
  const first = await testHarness()
  const [needed, optional] = [false, true].map((ignorable) => {
    const type = `test/${ignorable}` as 'step/end'
    const session = first.ctx.sessions.create({ cwd: first.cwd, preset: 'standard' })
    expect(() => session.append(type, {})).toThrow(/sessions\.define/)
    first.ctx.sessions.define(first.ctx, [type], { ignorable })
    session.append(type, {})
    return session.id
  })
  await first.dispose()
  const { ctx } = await testHarness({ scratch: first.scratch })
  expect(() => ctx.sessions.open(needed!)).toThrow(/"test\/false" events/)
  expect(ctx.sessions.open(optional!).events).toHaveLength(1)
})

test('a session has one writer, while anyone reads', async () => {
  const first = await sessionWithCalls()
  const { id } = first.session
  const { ctx } = await testHarness({ scratch: first.scratch })
  await expect(ctx.agents.resume(id)).rejects.toMatchObject({ code: 'SESSION_BUSY' })
  expect(ctx.sessions.read(id).length).toBeGreaterThan(10)
  await first.ctx.agents.get(id)!.dispose()
  expect((await ctx.agents.resume(id)).session.history).toEqual(first.session.history)
})

test('a database from a newer version is refused and left untouched', async () => {
  const { scratch, dispose } = await sessionWithCalls()
  await dispose()
  const file = path.join(scratch.home, 'sessions.db')
  new Sqlite(file).exec('PRAGMA user_version = 999').close()
  const before = readFileSync(file)
  await expect(testHarness({ scratch })).rejects.toThrow(/format 999, which is newer/)
  expect(readFileSync(file).equals(before)).toBe(true)
})
