import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { jobList } from '#capabilities/jobs/events'
import { textOf } from '#core/llm/messages'
import { ask, testClient, testHarness } from '#testing/harness'

test('the sample fixes its test with a tree of three levels and a job', async () => {
  const { ctx } = await testHarness({ profile: 'web', patch: [{ id: 'sample-script', config: { wordMs: 0 } }] })
  const { session, prompt } = await testClient(ctx).call('sample.open', {})
  const agent = ctx.agents.get(session.id)!
  await ask(agent, prompt)
  expect(textOf(agent.session.history.at(-1)!.content)).toContain('Both tests pass')
  expect(readFileSync(path.join(agent.cwd, 'src/cart.js'), 'utf8')).toContain('vatOn(net)')
  expect(agent.session.project(jobList)).toMatchObject([{ title: 'node --test --watch', status: 'running' }])
  const below = (parentId: string): unknown[] =>
    ctx.store
      .list({ parentId })
      .toSorted((a, b) => a.title.localeCompare(b.title))
      .map(({ id, title }) => [title, ...below(id)])
  expect(below(agent.id)).toEqual([['Read the test'], ['Trace VAT', ['Check rounding']]])
  expect(
    ctx.store
      .list()
      .flatMap(({ id }) => JSON.stringify(ctx.sessions.read(id)))
      .join(),
  ).not.toContain('cannot adapt')
})
