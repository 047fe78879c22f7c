import { expect, test } from 'vitest'
import { ask, testHarness } from '#testing/harness'
import { call } from '#testing/scripted-model'
import { todoList } from './events.ts'

const items = [
  { text: 'Reproduce the bug', status: 'done' },
  { text: '修复 VAT', status: 'active' },
]

test('the list reaches the model again after compaction, and not before', async () => {
  const { newAgent, model, ctx } = await testHarness({
    script: [call('todo', { items }), { text: 'Long. '.repeat(5000) }, { text: 'Two' }, { text: 'Three' }],
    aside: () => ({ text: 'A summary.' }),
  })
  const agent = await newAgent()
  await ask(agent)
  await ask(agent)
  expect(model.requests[2]!.raw).not.toContain('Your to-do list')
  await ctx.commands.run(agent, '/compact')
  await ask(agent)
  expect(model.requests[3]!.raw).toContain('- [done] Reproduce the bug\\n- [active] 修复 VAT')
})

test('a person’s fork keeps the list, and a forked child starts without it', async () => {
  const { newAgent, ctx } = await testHarness({ script: [call('todo', { items }), { text: 'Done' }] })
  const agent = await newAgent()
  await ask(agent)
  expect(ctx.sessions.fork(agent.id).project(todoList)).toEqual(items)
  expect(ctx.sessions.fork(agent.id, Infinity, { parentId: agent.id }).project(todoList)).toEqual([])
})
