import { expect, test, vi } from 'vitest'
import { callTool } from '#testing/call-tool'
import { testHarness } from '#testing/harness'

const questions = [{ question: 'Which database?', options: ['SQLite', 'Postgres'] }, { question: 'Which name?' }]

test('answers reach the model, and a malformed one leaves the question open', async () => {
  const { ctx, newAgent } = await testHarness({ profile: 'web' })
  const result = callTool(ctx, await newAgent(), 'ask', { questions })
  await vi.waitFor(() => expect(ctx.person.pending()).toHaveLength(1))
  const { id } = ctx.person.pending()[0]!
  expect(() => ctx.person.answer(id, ['SQLite'])).toThrow('The answer')
  ctx.person.answer(id, ['SQLite', ' '])
  expect((await result).text).toBe('Q: Which database?\nA: SQLite\nQ: Which name?\nA: (left to you)')
})

test('with no one to ask, the model is told so', async () => {
  const { ctx, newAgent } = await testHarness()
  expect((await callTool(ctx, await newAgent(), 'ask', { questions })).text).toContain('no one was asked')
})
