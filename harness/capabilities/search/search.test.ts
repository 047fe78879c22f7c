import { existsSync } from 'node:fs'
import path from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { Context } from '#core/kernel/plugin'
import { userMessage } from '#core/llm/messages'
import { ask, testHarness, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'

function store(ctx: Context, cwd: string, ...texts: string[]) {
  const session = ctx.sessions.create({ cwd, preset: 'standard' })
  for (const text of texts) session.append('user/message', { message: userMessage(text) })
  session.close()
  return session.id
}

const find = async (ctx: Context, text: string, cwd?: string) =>
  (await ctx.search.find({ text, cwd, limit: 100 })).map(({ session }) => session.id)

test.each([
  ['请修复订单的税率计算', '税率', '率税'],
  ['请修复订单的税率计算', '税', '猫'],
  ['修复getUserName函数', 'username函', 'username数'],
  ['call calculateVatRate(order)', 'ateVatR', 'VatRates'],
  ['MAX_RETRY_COUNT = 3', 'retry_count', 'count_retry'],
  ['the db is slow', 'db', 'sl'],
  ['Größe der ΩMEGA Datei', 'größe ωmega', 'größe alpha'],
  ['ｆｕｌｌ width', 'full', 'fool'],
  ['one two three', '"two three"', '"three two"'],
  ['a NEAR b OR "c*" text:x', 'NEAR OR "c*" text:', 'NOT'],
])('in %s it finds %s and not %s', async (text, present, absent) => {
  const { ctx } = await testHarness()
  const id = store(ctx, '/a', 'something else', text)
  expect(await find(ctx, present)).toEqual([id])
  expect(await find(ctx, absent)).toEqual([])
})

test('any part of any text is found', async () => {
  const { ctx } = await testHarness()
  const letters = fc.array(fc.constantFrom(...'abXY01éж税率かな한'.split('')), { minLength: 3, maxLength: 12 })
  const property = fc.asyncProperty(fc.string(), letters, fc.string(), async (before, part, after) => {
    const id = store(ctx, '/a', before + part.join('') + after)
    expect(await find(ctx, part.join(''))).toContain(id)
  })
  await fc.assert(property, { seed: 7, numRuns: 100 })
})

test('it follows what any process stores, shows the match, and refuses a query with no words', async () => {
  const { ctx, scratch } = await testHarness()
  const other = await testHarness({ scratch })
  const first = store(other.ctx, '/a', 'Fix the Checkout page')
  expect(await find(ctx, 'checkout')).toEqual([first])
  const second = store(other.ctx, '/b', 'checkout again')
  other.ctx.sessions.edit(first, (session) => session.append('session/titled', { title: 'Basket' }))
  expect(await find(ctx, 'checkout')).toEqual([second, first])
  expect(await find(other.ctx, 'basket')).toEqual([first])
  expect(await ctx.search.find({ text: 'checkout', cwd: '/a', limit: 1 })).toMatchObject([
    { matches: [{ seq: 0, from: 'person', snippet: ['Fix the ', 'Checkout', ' page'] }] },
  ])
  await expect(find(ctx, '*** ()')).rejects.toMatchObject({ code: 'BAD_QUERY' })
})

test('a session with many matches shows its latest three, and hides no other', async () => {
  const { ctx } = await testHarness()
  const ids = [1, 9, 3, 2].map((count) => store(ctx, '/a', ...Array<string>(count).fill('match')))
  const results = await ctx.search.find({ text: 'match', limit: 3 })
  expect(results.map(({ session, matches }) => [session.id, ...matches.map(({ seq }) => seq)])).toEqual([
    [ids[3], 1, 0],
    [ids[2], 2, 1, 0],
    [ids[1], 8, 7, 6],
  ])
})

test('a turn touches no index, and the middle of a long output is found', async () => {
  const script = [call('bash', { command: 'seq 1 1500; echo need""le; seq 1 1500' }), { text: 'Done.' }]
  const { ctx, newAgent, scratch } = await testHarness({ script })
  const agent = await newAgent()
  await ask(agent)
  expect(existsSync(path.join(scratch.home, 'search.db'))).toBe(false)
  expect(await ctx.search.find({ text: 'needle', limit: 5 })).toMatchObject([{ matches: [{ from: 'tool' }] }])
})

test('the tool sees its own project, and other projects only with consent', async () => {
  const everywhere = call('search_sessions', { query: 'invoice', all_projects: true })
  const script = [call('search_sessions', { query: 'invoice' }), everywhere, { text: '.' }, everywhere, { text: '.' }]
  const { ctx, newAgent, cwd } = await testHarness({ script })
  store(ctx, cwd, 'our invoice')
  store(ctx, '/elsewhere', 'their invoice')
  const agent = await newAgent()
  await ask(agent)
  ctx.on('tools/approve', async () => ({ decision: 'allow' }), { prepend: true })
  await ask(agent)
  const [own, refused, all] = toolResults(agent)
  expect(own!.text).toMatch(/^our invoice \(.*\n {2}person: our invoice$/)
  expect(refused!.errorCode).toBe('DENIED')
  expect(all!.text).toContain('their invoice')
})
