import { readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import type { Agent } from '#core/agent/agent'
import { textOf } from '#core/llm/messages'
import { ask, eventsOf, testClient, testHarness, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'
import { callTool } from '#testing/call-tool'
import { jobList } from './events.ts'
import type { JobControl } from './jobs.ts'
import { Tail } from './providers/tail.ts'

const SERVER = { command: 'echo start >> runs; printf "\\033[32mready\\033[0m\\n"; sleep 600', background: true }
const jobsOf = (agent: Agent) => agent.session.project(jobList)
const notices = (agent: Agent) => agent.inbox.map(({ delivery, message }) => `${delivery}: ${textOf(message.content)}`)

test('an agent waits for a server’s output, reads only what is new, lists and stops it', async () => {
  const script = [
    call('bash', SERVER),
    call('job', { id: 'job-1', until: 'ready' }),
    call('job', { id: 'job-1' }),
    call('job', { id: 'job-1', stop: true }),
    call('job'),
    { text: 'Done.' },
  ]
  const agent = await (await testHarness({ script })).newAgent()
  await ask(agent)
  expect(toolResults(agent).map(({ text }) => text.replace(/ \(echo.*600\)/, ''))).toEqual([
    'Started job-1.',
    'job-1 is running.\nready\n',
    'job-1 is running.',
    'job-1 was stopped.',
    'job-1 was stopped.',
  ])
  expect(jobsOf(agent)).toMatchObject([{ status: 'stopped', output: '\x1b[32mready\x1b[0m\n' }])
  expect(notices(agent)).toEqual([])
})

test.each([
  ['a narrower mode', 'sandbox'],
  ['plan mode', 'plan'],
])('%s ends a job that could still write, and a wider mode does not', async (_, how) => {
  const { ctx, newAgent } = await testHarness({ script: () => ({ text: 'Seen.' }) })
  const agent = await newAgent()
  await callTool(ctx, agent, 'bash', SERVER)
  ctx.sandbox.setMode(agent, 'danger-full-access')
  expect((await callTool(ctx, agent, 'job', { id: 'job-1', until: 'ready' })).text).toContain('is running')
  expect(notices(agent)).toEqual([])
  await ctx.commands.run(agent, how === 'plan' ? '/plan' : '/sandbox read-only')
  await vi.waitFor(() => expect(jobsOf(agent)[0]!.status).not.toBe('running'), 20_000)
  expect(JSON.stringify(agent.session.events)).toContain('The sandbox has narrowed')
})

test('the end of a job wakes its idle owner, with the exit code and the last output', async () => {
  const command = 'until [ -e go ]; do sleep 0.02; done; echo broken; exit 3'
  const script = [call('bash', { command, background: true }), { text: 'Started.' }, { text: 'It failed.' }]
  const { newAgent, model, cwd } = await testHarness({ script })
  await ask(await newAgent())
  writeFileSync(path.join(cwd, 'go'), '')
  await vi.waitUntil(() => model.requests.length === 3, 20_000)
  expect(model.requests[2]!.messages.at(-1)!.content).toMatch(/job-1 .* has failed \(exit code 3\)\.\n.*\nbroken/)
})

test('a job belongs to its owner, and stopping the owner stops it without waking anyone', async () => {
  const { ctx, newAgent } = await testHarness()
  const [owner, other] = [await newAgent(), await newAgent()]
  await callTool(ctx, owner, 'bash', SERVER)
  expect((await callTool(ctx, other, 'job', { id: 'job-1', stop: true })).errorCode).toBe('NO_JOB')
  owner.cancel()
  await vi.waitUntil(() => jobsOf(owner)[0]!.status === 'stopped', 20_000)
  expect(notices(owner)).toEqual([expect.stringMatching(/^inject: .* was stopped/)])
  expect(owner.busy).toBe(false)
})

test('a person reruns a job through the pipeline, after a restart too', async () => {
  const first = await testHarness()
  const agent = await first.newAgent()
  await callTool(first.ctx, agent, 'bash', SERVER)
  await callTool(first.ctx, agent, 'job', { id: 'job-1', until: 'ready' })
  await first.dispose()

  const { ctx, cwd } = await testHarness({ profile: 'web', scratch: first.scratch })
  const client = testClient(ctx)
  await client.call('jobs.rerun', { id: agent.id, jobId: 'job-1' })
  await vi.waitUntil(() => readFileSync(path.join(cwd, 'runs'), 'utf8') === 'start\nstart\n', 20_000)
  ctx.tools.guard(ctx, () => 'Not now.')
  await expect(client.call('jobs.rerun', { id: agent.id, jobId: 'job-2' })).rejects.toThrow('Not now.')
  const resumed = ctx.agents.get(agent.id)!
  expect(jobsOf(resumed).map(({ status }) => status)).toEqual(['stopped', 'stopped'])
  expect(resumed.session.history).toEqual([])
})

test('a job that a dead process left running is ended in the log, and a live one is not', async () => {
  const first = await testHarness()
  const agent = await first.newAgent()
  await callTool(first.ctx, agent, 'bash', SERVER)
  agent.session.commit()
  const { ctx } = await testHarness({ profile: 'web', scratch: first.scratch })
  const seen = (id: string) => ctx.sessions.read(id).reduce(jobList.apply, [])
  ctx.jobs.sweep()
  expect(seen(agent.id)).toMatchObject([{ status: 'running' }])
  expect(ctx.sessions.fork(agent.id).project(jobList)).toEqual([])

  // What a crash does: the writer's claim goes, and nothing more is stored.
  vi.spyOn(first.ctx.store, 'append').mockReturnValue()
  first.ctx.store.release(agent.id)
  await vi.waitUntil(() => seen(agent.id)[0]!.status === 'interrupted', 20_000)
  expect(notices(await ctx.agents.resume(agent.id))).toEqual([expect.stringContaining('cut off')])
})

test('a flood of output takes bounded room in the log, which still ends as the output does', async () => {
  const { ctx, newAgent } = await testHarness()
  const agent = await newAgent()
  vi.useFakeTimers()
  onTestFinished(() => void vi.useRealTimers())
  async function run({ write }: JobControl) {
    const line = 'x'.repeat(100_000)
    for (let tenths = 0; tenths < 6000; tenths++) {
      write(line)
      vi.advanceTimersByTime(100)
    }
    write('the end')
    return { status: 'done' } as const
  }
  const id = ctx.jobs.start(agent, { kind: 'command', title: 'Ten minutes of 1 MB/s', quiet: true, run })
  const { job, unread } = await ctx.jobs.read(agent, id, { ms: 1000, signal: new AbortController().signal })
  expect(JSON.stringify(eventsOf(agent, 'job/output')).length).toBeLessThan(1_500_000)
  expect(job.output).toMatch(/characters skipped\]\r\nx+the end$/)
  expect(unread).toMatch(/^\[599980007 characters skipped. The start of the output is in .*\]\nx{19993}the end$/)
})

test('what a reader missed is in a file that its commands can read', async () => {
  const { ctx, newAgent } = await testHarness()
  const agent = await newAgent()
  await callTool(ctx, agent, 'bash', { command: 'until [ -e go ]; do sleep 0.02; done; seq 100000', background: true })
  const waiting = callTool(ctx, agent, 'job', { id: 'job-1', wait: 20 })
  await callTool(ctx, agent, 'bash', { command: 'touch go' })
  const [, file] = /All of the output is in (.*)\.\]\n[^]*\n100000\n$/.exec((await waiting).text)!
  expect((await callTool(ctx, agent, 'bash', { command: `seq 100000 | cmp - '${file}' && echo same` })).text).toBe(
    'same',
  )
  expect(notices(agent)).toEqual([])
})

test('a tail is the true end of its input, and never starts inside a character', async () => {
  const property = fc.property(
    fc.array(fc.string({ unit: 'binary' })),
    fc.integer({ min: 1, max: 20 }),
    (parts, limit) => {
      const tail = new Tail(limit)
      for (const part of parts) tail.add(part)
      const { text, skipped } = tail.take()
      return text.isWellFormed() && text.length <= limit && parts.join('').slice(skipped) === text
    },
  )
  await fc.assert(property, { seed: 5 })
})
