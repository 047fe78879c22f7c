import { expect, test } from 'vitest'
import { ask, eventsOf, testHarness } from '#testing/harness'

const script = () => ({ text: 'Done.' })

test('a title is written once the agent is idle, and its cost is counted', async () => {
  const { newAgent } = await testHarness({ script, aside: () => ({ text: '"Fix the VAT rate."\nHope that helps!' }) })
  const agent = await newAgent()
  await ask(agent, 'the tax is wrong\nsee cart.ts')
  expect(agent.session.summary.title).toBe('the tax is wrong')
  await expect.poll(() => agent.session.summary.title).toBe('Fix the VAT rate')
  expect(eventsOf(agent, 'usage/aside')).toMatchObject([{ purpose: 'title' }])
})

test('a title that never comes holds up neither a turn nor the exit', async () => {
  let asked = 0
  const aside = () => ({ text: `Try ${++asked}`, hold: new Promise(() => {}) })
  const { newAgent, dispose } = await testHarness({ script, aside })
  const agent = await newAgent()
  await ask(agent)
  await expect.poll(() => asked).toBe(1)
  expect(await ask(agent)).toEqual({ outcome: 'completed' })
  await expect.poll(() => asked).toBe(2)
  await dispose()
  expect(eventsOf(agent, 'session/titled')).toEqual([])
})

test("the person's title wins over one that is on its way", async () => {
  const [asked, answer] = [Promise.withResolvers<void>(), Promise.withResolvers<void>()]
  const aside = () => (asked.resolve(), { text: 'Generated', hold: answer.promise })
  const { ctx, newAgent } = await testHarness({ script, aside })
  const agent = await newAgent()
  await ask(agent)
  await asked.promise
  await ctx.commands.run(agent, '/rename  My\ttitle ')
  answer.resolve()
  await expect.poll(() => eventsOf(agent, 'usage/aside')).toHaveLength(1)
  expect(agent.session.summary.title).toBe('My title')
})
