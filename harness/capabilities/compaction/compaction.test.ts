import { expect, test } from 'vitest'
import * as z from 'zod/mini'
import { textOf } from '#core/llm/messages'
import { defineTool } from '#core/tools/tool'
import { ask, eventsOf, testHarness } from '#testing/harness'
import { call, type Aside, type ScriptedReply, type WireRequest } from '#testing/scripted-model'
import { meter, usedTokens } from './meter.ts'

const REQUEST = 'Migrate the 订单 table.  NEVER touch db/legacy.sql!'
const TOO_LONG = {
  status: 400,
  body: { error: { code: 'context_length_exceeded', message: "This model's maximum context length is 32000 tokens." } },
}

const dump = defineTool({
  name: 'dump',
  description: 'Prints text.',
  input: z.object({ size: z.int() }),
  output: z.string(),
  card: 'generic',
  title: () => '',
  parallel: () => true,
  execute: async ({ size }) => 'data '.repeat(size / 5),
  render: (text) => text,
})

function pairsAreWhole({ messages }: WireRequest) {
  let owed: string[] = []
  for (const message of messages) {
    if (message.role === 'tool' ? owed.shift() !== message.tool_call_id : owed.length > 0) return false
    if (message.role === 'assistant') owed = message.tool_calls?.map(({ id }) => id) ?? []
  }
  return owed.length === 0
}

interface Options {
  reply(step: number): ScriptedReply
  /** The window that the model is said to have. The server always refuses more than 32,000 tokens. */
  window?: number
  aside?: Aside
}

async function smallModel({ reply, window = 32_000, aside = () => ({ text: 'NOTES' }) }: Options) {
  const seen = { steps: 0, refused: 0, summaries: [] as string[], last: '' }
  const fits = (request: WireRequest) => request.raw.length / 4 <= 32_000 || !++seen.refused
  const models = { 'deepseek-flash': { contextWindow: window, maxOutput: 4000 } }
  const harness = await testHarness({
    homeFiles: { 'settings.yaml': JSON.stringify({ providers: { deepseek: { models } } }) },
    script(request) {
      harness.model.requests.length = 0
      if (!pairsAreWhole(request)) return { status: 400 }
      if (!fits(request)) return TOO_LONG
      seen.last = request.messages.map(({ content }) => content).join('\n')
      return reply(seen.steps++)
    },
    aside(request) {
      if (request.messages[0]!.content.startsWith('Write a title')) return { status: 400 }
      if (!fits(request)) return TOO_LONG
      seen.summaries.push(request.messages.at(-1)!.content)
      return aside(request)
    },
  })
  const { ctx } = harness
  ctx.tools.register(ctx, dump)
  ctx.prompt.context(ctx, 'checklist', () => [
    { key: 'checklist', label: 'Checklist', text: '[ ] backfill the totals' },
  ])
  return { ...harness, seen, start: harness.newAgent }
}

const talk = (step: number, size = 400) => ({ text: `step ${step} ${'word '.repeat(size / 5)}` })
const work = (steps: number, said: number, printed: number) => (step: number) =>
  step < steps ? { ...talk(step, said), ...call('dump', { size: printed }) } : { text: 'Done.' }

test(
  '2,000 steps finish on a 32k window, and every request has the task and the notes',
  { timeout: 120_000 },
  async () => {
    let forgetful = 0
    const { seen, start } = await smallModel({
      reply(step) {
        if (!seen.last.includes(REQUEST) || !seen.last.includes('backfill the totals')) forgetful++
        const calls = Array.from({ length: 1 + (step % 3) }, (_, at) => ({
          tool: 'dump',
          args: { size: step % 401 === 400 ? 150_000 : 100 + ((step * 37 + at * 911) % 2000) },
        }))
        return step < 1999 ? { ...talk(step), calls } : { text: 'Done.' }
      },
    })
    const agent = await start()
    expect(await ask(agent, REQUEST)).toEqual({ outcome: 'completed' })
    expect({ steps: seen.steps, refused: seen.refused, forgetful }).toEqual({ steps: 2000, refused: 0, forgetful: 0 })
    expect(eventsOf(agent, 'assistant/message')).toHaveLength(2000)
    expect(eventsOf(agent, 'compaction/end').filter(({ error }) => error)).toEqual([])
    expect(seen.summaries.length).toBeLessThan(200)
    expect(seen.summaries.at(-1)).toContain('NOTES')
  },
)

test('old results are pruned without asking the model, and stay whole in the log', async () => {
  const { seen, start } = await smallModel({ reply: work(12, 10, 10_000) })
  const agent = await start()
  await ask(agent)
  expect(seen.summaries).toEqual([])
  expect(seen.last).toContain('characters left out')
  expect(eventsOf(agent, 'tool/result').map(({ message }) => textOf(message.content).length)).toEqual(
    Array(12).fill(10_000),
  )
})

test('an overflow is compacted and sent again with its notes, where the window was overstated', async () => {
  let forgetful = 0
  const { seen, start } = await smallModel({
    window: 1_000_000,
    reply(step) {
      if (!seen.last.includes(REQUEST) || !seen.last.includes('backfill the totals')) forgetful++
      return work(40, 5000, 100)(step)
    },
  })
  const agent = await start()
  expect(await ask(agent, REQUEST)).toEqual({ outcome: 'completed' })
  expect(eventsOf(agent, 'compaction/start')[0]).toMatchObject({ reason: 'overflow' })
  expect(forgetful).toBe(0)
})

test('a message many times the window is read in parts, and the session goes on', async () => {
  const { seen, start } = await smallModel({ reply: () => ({ text: 'Done.' }) })
  const agent = await start()
  const log = Array.from({ length: 30_000 }, (_, line) => `line-${line}`).join('\n')
  expect(await ask(agent, `Explain this log.\n${log}\nBe brief.`)).toEqual({ outcome: 'completed' })
  expect(seen.summaries.length).toBeGreaterThan(3)
  expect(seen.summaries.join('')).toContain('line-15000\n')
  expect(seen.last).toMatch(/Explain this log[^]*left out[^]*Be brief/)
})

test('/compact keeps rules word for word through later compactions, and counts its cost', async () => {
  const { ctx, seen, start } = await smallModel({ reply: (step) => talk(step, 4000) })
  const agent = await start()
  await expect(ctx.commands.run(agent, '/compact')).rejects.toThrow('too little')
  for (const text of [REQUEST, 'Use tabs, not  spaces.', 'x '.repeat(12_000), 'Go on.', 'Go on.'])
    await ask(agent, text)
  const [size, spent] = [usedTokens(agent.session.project(meter)), agent.session.summary.tokens]
  await ctx.commands.run(agent, '/compact the schema')
  expect(seen.summaries[0]).toContain('Above all, keep: the schema')
  expect(eventsOf(agent, 'compaction/end').at(-1)).toMatchObject({
    before: size,
    summary: expect.stringContaining('NOTES'),
  })
  expect(agent.session.summary.tokens).toBeGreaterThan(spent)
  for (let turn = 0; turn < 40; turn++) await ask(agent, `Next, part ${turn}.`)
  expect(seen.summaries.length).toBeGreaterThan(1)
  expect(seen.last).toContain(REQUEST)
  expect(seen.last).toContain('Use tabs, not  spaces.')
})

test('it stops with a reason when nothing can be gained', async () => {
  const { ctx, seen, start } = await smallModel({ reply: () => ({ text: 'Done.' }) })
  const remove = ctx.prompt.context(ctx, 'big', () => [{ key: 'big', label: 'Rules', text: 'rule '.repeat(40_000) }])
  const agent = await start()
  expect(await ask(agent)).toMatchObject({ outcome: 'failed', error: { code: 'COMPACTION_STUCK' } })
  expect(seen.refused).toBeLessThanOrEqual(5)
  await remove()
  expect(await ask(agent)).toEqual({ outcome: 'completed' })
})

test('a summary that fails does not fail a turn that still fits', async () => {
  const { seen, start } = await smallModel({ reply: work(25, 4000, 10), aside: () => ({ status: 400 }) })
  const agent = await start()
  expect(await ask(agent)).toEqual({ outcome: 'completed' })
  expect(seen.summaries.length).toBeGreaterThan(0)
})

test('a stop or a crash in mid-summary changes nothing and frees the lock', async () => {
  let hold: Promise<unknown> | undefined = new Promise(() => {})
  const { ctx, seen, start } = await smallModel({ reply: work(6, 4000, 10), aside: () => ({ text: 'NOTES', hold }) })
  const agent = await start()
  await ask(agent)
  const history = [...agent.session.history]
  const running = ctx.commands.run(agent, '/compact')
  await expect.poll(() => seen.summaries).toHaveLength(1)
  // What a process that was killed now would leave behind.
  const crashed = ctx.sessions.create({ cwd: agent.cwd, preset: 'standard' }, ctx.store.read(agent.id))
  crashed.close()
  agent.cancel()
  await expect(running).rejects.toMatchObject({ code: 'CANCELLED' })
  hold = undefined
  for (const each of [agent, await ctx.agents.resume(crashed.id)]) {
    await each.idle()
    expect(each.session.history).toEqual(history)
    await ctx.commands.run(each, '/compact')
    expect(eventsOf(each, 'compaction/end').map(({ error }) => Boolean(error))).toEqual([true, false])
  }
})
