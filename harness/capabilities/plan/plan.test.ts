import { existsSync, readdirSync } from 'node:fs'
import path from 'node:path'
import { expect, test, vi } from 'vitest'
import * as z from 'zod/mini'
import type { Context } from '#core/kernel/plugin'
import { callTool } from '#testing/call-tool'
import { cast } from '#testing/cast'
import { testHarness, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'
import { planMode } from './events.ts'

const done = { text: 'Done' }
const write = call('write', { path: 'made.txt', content: 'x' })
const propose = call('plan', { plan: '# Make a file' })

async function answerNext(ctx: Context, answer: unknown) {
  await vi.waitFor(() => expect(ctx.person.pending()).toHaveLength(1), { timeout: 10_000, interval: 10 })
  ctx.person.answer(ctx.person.pending()[0]!.id, answer)
}

test('nothing can be changed, by any tool or child, and no one is asked to allow it', async () => {
  const attempts = [
    write,
    call('bash', { command: 'touch made.txt' }),
    call('bash', { command: 'touch made.txt', request: { write: '.', reason: 'Please' } }),
    call('terminal', { command: 'touch made.txt' }),
    call('deploy'),
  ]
  const { ctx, newAgent, cwd } = await testHarness({
    profile: 'web',
    files: { 'a.txt': 'readable' },
    script: cast({
      Lead: [
        ...attempts,
        call('bash', { command: 'cat a.txt' }),
        call('subagent', { prompt: 'Child', context: 'fork' }),
        done,
      ],
      Child: [...attempts, propose, done],
    }),
  })
  const deploy = vi.fn(async () => 'deployed')
  const shapes = { input: z.object({}), output: z.string() }
  ctx.tools.register(ctx, {
    name: 'deploy',
    description: '',
    card: 'generic',
    ...shapes,
    title: () => '',
    execute: deploy,
    render: String,
  })
  const agent = await newAgent()
  ctx.sandbox.setMode(agent, 'danger-full-access')
  await ctx.commands.run(agent, '/plan Lead')
  expect(await agent.idle()).toEqual({ outcome: 'completed' })
  expect(toolResults(agent).map(({ errorCode }) => errorCode)).toEqual([
    'DENIED',
    'EXIT_NONZERO',
    'DENIED',
    'DENIED',
    'DENIED',
    undefined,
    undefined,
  ])
  expect(readdirSync(cwd)).toEqual(['a.txt'])
  expect(deploy).not.toHaveBeenCalled()
})

test('only an accepted plan ends it', async () => {
  const { ctx, newAgent, cwd, model } = await testHarness({
    profile: 'web',
    script: [propose, write, propose, write, done],
  })
  const agent = await newAgent()
  await ctx.commands.run(agent, '/plan Make a file')
  await answerNext(ctx, { accepted: false, comment: 'Add a test' })
  await answerNext(ctx, { accepted: true })
  await agent.idle()
  expect(toolResults(agent)).toMatchObject([
    { text: expect.stringContaining('Add a test') },
    { errorCode: 'DENIED' },
    { text: expect.stringContaining('accepted') },
    { errorCode: undefined },
  ])
  expect(existsSync(path.join(cwd, 'made.txt'))).toBe(true)
  expect(model.requests[3]!.raw).toContain('Plan mode is off')
})

test('with no one to review the plan it stays on, and over a restart too', async () => {
  const first = await testHarness({ script: [propose, done] })
  const agent = await first.newAgent()
  await first.ctx.commands.run(agent, '/plan Make a file')
  await agent.idle()
  await first.dispose()
  const { ctx } = await testHarness({ scratch: first.scratch })
  const resumed = await ctx.agents.resume(agent.id)
  expect(resumed.session.project(planMode)).toBe(true)
  expect(await callTool(ctx, resumed, 'write', { path: 'made.txt', content: '' })).toMatchObject({
    errorCode: 'DENIED',
  })
})
