import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs'
import path from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { userMessage, type ContentBlock } from '#core/llm/messages'
import type { SessionEvent, SessionHeader } from '#core/session/events'
import type { SessionStore } from '#core/session/store'
import { summary } from '#core/session/summary'
import { ask, testHarness, testScratch } from '#testing/harness'
import { historyOf } from '#testing/imports'
import { JsonlStore } from './jsonl-store.ts'
import { SqliteStore } from './sqlite-store.ts'

const said = (seq: number, content: string | ContentBlock[], time = 100 + seq): SessionEvent => ({
  seq,
  time,
  type: 'user/message',
  data: { message: userMessage(content) },
})
const ids = (list: { id: string }[]) => list.map(({ id }) => id)

function create(store: SessionStore, id: string, events: SessionEvent[] = [], fields: Partial<SessionHeader> = {}) {
  const header = { id, cwd: '/a', preset: 'standard', createdAt: 1, ...fields }
  store.create(header, events, events.reduce(summary.apply, summary.init(header)))
  return header
}

const append = (store: SessionStore, id: string, ...events: SessionEvent[]) =>
  store.append(id, events, events.reduce(summary.apply, store.summary(id)!))

function opener(Store: new (home: string) => SessionStore & { close(): void }) {
  const { home } = testScratch()
  const open = () => {
    const store = new Store(home)
    onTestFinished(() => store.close())
    return store
  }
  return { home, open }
}

describe.each([
  ['sqlite-store', SqliteStore],
  ['jsonl-store', JsonlStore],
] as const)('%s', (plugin, Store) => {
  test('moves a session to another folder, for a process that has read it too', () => {
    const { open } = opener(Store)
    const [writer, reader] = [open(), open()]
    const events = [said(0, 'one'), said(1, 'two')]
    const header = create(writer, 'a', events)
    expect(reader.read('a')).toEqual(events)
    const before = reader.changes(0)[0]!.storedAt
    writer.move('a', '/a longer/路径')

    expect([reader.header('a'), reader.read('a')]).toEqual([{ ...header, cwd: '/a longer/路径' }, events])
    expect([ids(reader.list({ cwd: '/a' })), ids(reader.changes(before))]).toEqual([[], ['a']])
    expect(reader.list({ cwd: '/a longer/路径' })).toMatchObject([{ id: 'a', cwd: '/a longer/路径' }])
  })

  test('gives back what was stored, in any range, to any process', () => {
    const { open } = opener(Store)
    const [writer, reader] = [open(), open()]
    const events = ['一\n"two"\u2028', 'x'.repeat(3e6), 'c', 'd'].map((text, seq) => said(seq, text))
    const header = create(writer, 'a', events.slice(0, 2))
    expect(reader.read('a')).toEqual(events.slice(0, 2))
    append(writer, 'a', ...events.slice(2))
    expect(() => create(reader, 'a')).toThrow(expect.objectContaining({ code: 'STORAGE_FAILED' }))

    expect([reader.read('a', 2), reader.read('a', 0, 1), reader.read('a', 9)]).toEqual([
      events.slice(2),
      [events[0]],
      [],
    ])
    expect(reader.header('a')).toEqual(header)
    expect(reader.summary('a')).toMatchObject({ title: '一', updatedAt: 103 })
    for (const id of ['b', '../sessions/a', '', '\0'])
      expect([reader.header(id), reader.summary(id), reader.read(id), reader.acquire(id)]).toEqual([
        undefined,
        undefined,
        [],
        false,
      ])
  })

  test('lists by folder, parent, archive and time, newest first', () => {
    const store = opener(Store).open()
    create(store, 'old', [said(0, 'x', 10)])
    create(
      store,
      'other',
      [said(0, 'x', 30), { seq: 1, time: 50, type: 'session/archived', data: { archived: true } }],
      { cwd: '/b' },
    )
    create(store, 'child', [said(0, 'x', 20)], { parentId: 'old' })
    const queries = [
      {},
      { cwd: '/a' },
      { parentId: null },
      { parentId: 'old' },
      { archived: true },
      { archived: false, limit: 1 },
      { until: 20 },
    ]
    expect(queries.map((query) => ids(store.list(query)).join())).toEqual([
      'other,child,old',
      'child,old',
      'other,old',
      'child',
      'other',
      'child',
      'child,old',
    ])
  })

  test('has one writer for a session, until it lets go or is gone', () => {
    const { open } = opener(Store)
    const [first, second] = [open(), open()]
    create(first, 'a')
    second.release('a')
    expect([second.acquire('a'), first.acquire('a')]).toEqual([false, true])
    first.release('a')
    expect([second.acquire('a'), first.acquire('a')]).toEqual([true, false])
    second.close()
    expect(first.acquire('a')).toBe(true)
  })

  test('tells of writes and deletions in their order, and erases for good', () => {
    const { home, open } = opener(Store)
    const [first, second] = [open(), open()]
    const [own, shared] = ['a', 'b'].map(
      (digit) => ({ type: 'image', attachment: digit.repeat(64), mediaType: '' }) as const,
    )
    create(first, 'a', [said(0, 'zqxdoomed')])
    create(second, 'b', [said(0, [shared!])])
    append(first, 'a', said(1, [own!, shared!]))
    const changes = second.changes(0)
    expect(ids(changes)).toEqual(['b', 'a'])
    expect(second.changes(changes[1]!.storedAt)).toEqual([])

    expect(first.delete(['a'])).toEqual([own!.attachment])
    expect(second.changes(changes[1]!.storedAt)).toMatchObject([{ id: 'a', deleted: true }])
    expect([ids(second.list()), second.read('a'), second.header('a')]).toEqual([['b'], [], undefined])
    const files = readdirSync(home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile())
    expect(files.filter(({ parentPath, name }) => readFileSync(path.join(parentPath, name)).includes('zqx'))).toEqual(
      [],
    )
  })

  test('is chosen by a patch, and carries an agent through a restart', async () => {
    const options = { patch: [{ id: 'store', plugin }], script: [{ text: 'Forty-two.' }] }
    const first = await testHarness(options)
    const agent = await first.newAgent()
    await ask(agent, 'Count the marbles.')
    await first.dispose()
    const { ctx, model, scratch } = await testHarness({ ...options, scratch: first.scratch })
    expect(await ask(await ctx.agents.resume(agent.id))).toEqual({ outcome: 'completed' })
    expect(model.requests[0]!.raw).toContain('Forty-two.')
    expect(await ctx.search.find({ text: 'marbles', limit: 5 })).toHaveLength(1)
    expect(existsSync(path.join(scratch.home, 'sessions.db'))).toBe(plugin === 'sqlite-store')
  })
})

test('in JSON Lines, a torn last line loses only that line', () => {
  const { home, open } = opener(JsonlStore)
  const file = path.join(home, 'sessions/a.jsonl')
  const events = [said(0, 'one'), said(1, 'two')]
  create(open(), 'a', events)
  appendFileSync(file, '{"seq":2,"ti')
  expect(open().read('a')).toEqual(events)

  truncateSync(file, statSync(file).size - 30)
  const store = open()
  expect([store.read('a'), store.summary('a')!.updatedAt]).toEqual([[events[0]], 100])
  append(store, 'a', events[1]!)
  rmSync(path.join(home, 'sessions/a.json'))
  expect([open().read('a'), open().list()]).toEqual([events, [expect.objectContaining({ updatedAt: 101 })]])
})

test('a damaged line elsewhere is reported, hides no other session, and can be imported around', async () => {
  const { ctx, cwd, scratch } = await testHarness({ patch: [{ id: 'store', plugin: 'jsonl-store' }] })
  for (const id of ['a', 'b']) create(ctx.store, id, [said(0, 'one'), said(1, 'two'), said(2, 'three')])
  const file = path.join(scratch.home, 'sessions/a.jsonl')
  writeFileSync(file, readFileSync(file, 'utf8').replace('two"', 'two!'))
  expect(() => ctx.store.read('a')).toThrow(/a\.jsonl: line 3 is damaged/)
  expect(ctx.store.list()).toHaveLength(2)
  expect(historyOf(ctx, (await ctx.transfer.import({ file, cwd })).session.id)).toEqual(['one', 'three'])
})
