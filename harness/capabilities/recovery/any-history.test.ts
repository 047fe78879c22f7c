import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import * as z from 'zod/mini'
import type { Agent } from '#core/agent/agent'
import { textBlocks, userMessage } from '#core/llm/messages'
import { defineTool } from '#core/tools/tool'
import { ask } from '#testing/harness'
import { FLASH, OPUS, strictHarness } from '#testing/strict/server'
import type { StrictReply } from '#testing/strict/wire'

const MODELS = [
  FLASH,
  { ...FLASH, effort: 'off' },
  { provider: 'deepseek', id: 'deepseek-v4-pro', effort: 'max' },
  OPUS,
  { ...OPUS, effort: 'max' },
  { provider: 'anthropic', id: 'claude-haiku-4-5' },
  { provider: 'anthropic', id: 'claude-haiku-4-5', effort: 'off' },
]

const words = fc.constantFrom('Plain.', ' \n', 'half \ud83d a pair', '😀 订单', 'a "quote" \\ud83d\\')
const toolCall = fc.record({
  tool: fc.constantFrom('probe', 'probe', 'probe', 'no such tool!', ''),
  id: fc.constantFrom(undefined, undefined, '', 'same', 'a.b', 'a:b', 'x'.repeat(90), 'odd\udc00'),
  rawArguments: fc.constantFrom(
    ...['text', 'long', 'long', 'empty', 'image', 'failed-image', 'throw', 'cancel', '\\ud83d'].map(
      (act) => `{"act":"${act}"}`,
    ),
    '',
    '{"act":',
    '[1]',
    'null',
    '{"\\udc00":1}',
  ),
})
const fault = fc.constantFrom<StrictReply & { cancel?: true }>(
  { drop: true },
  { unfinished: true },
  { streamError: true },
  { cancel: true },
  { cancel: true },
  { finish: 'length' },
  { finish: 'content_filter' },
  { status: 429, headers: { 'retry-after': '0' } },
  { status: 503 },
  { status: 401 },
  { status: 400, body: 'Could not process image' },
  { status: 400, body: 'Content Exists Risk' },
  { status: 400, body: 'Invalid `signature` in `thinking` block' },
  { status: 400, body: 'prompt is too long' },
)
const reply = fc
  .record({
    reasoning: fc.option(words, { nil: undefined }),
    redacted: fc.constantFrom(false, false, false, true),
    text: fc.option(words, { nil: undefined, freq: 2 }),
    calls: fc.array(toolCall, { maxLength: 3 }),
    piece: fc.constantFrom(1, 7, 1000),
    fault: fc.option(fault, { nil: undefined, freq: 2 }),
  })
  .map(({ fault, ...rest }) => ({ ...rest, ...fault }))

const action = fc.oneof(
  { weight: 5, arbitrary: fc.record({ say: words, image: fc.boolean(), replies: fc.array(reply, { maxLength: 4 }) }) },
  { weight: 3, arbitrary: fc.record({ model: fc.constantFrom(...MODELS) }) },
  { weight: 1, arbitrary: fc.record({ eventsLost: fc.nat(14) }) },
  { weight: 1, arbitrary: fc.constant({ compact: true }) },
)

test(
  'whatever happens to a session, both APIs accept its every request, and it can go on',
  { timeout: 600_000 },
  async () => {
    let queue: (StrictReply & { cancel?: true })[] = []
    let agent: Agent
    const { ctx, server, agentOn } = await strictHarness(({ format }) => {
      const next = queue.shift() ?? { reasoning: 'Nearly there.', text: 'Done.' }
      // So that one provider's reasoning can be told from the other's.
      const marked = { ...next, reasoning: next.reasoning && `${format}: ${next.reasoning}` }
      if (!next.cancel) return marked
      const { promise: hold, resolve } = Promise.withResolvers<void>()
      if (!next.text) setImmediate(() => agent.cancel())
      const stopListening = next.text ? ctx.on('session/live', () => agent.cancel()) : undefined
      void agent.idle().then(() => [stopListening?.(), resolve()])
      return { ...marked, hold }
    })
    const image = {
      type: 'image',
      attachment: await ctx.attachments.put(Buffer.from('pixels')),
      mediaType: 'image/png',
    } as const
    const probe = defineTool({
      name: 'probe',
      description: 'Acts as told \ud83d.',
      input: z.object({ act: z.string() }),
      output: z.string(),
      card: 'generic',
      title: () => '',
      parallel: () => true,
      async execute({ act }, call) {
        if (act === 'throw') throw new Error('It broke \udc00.')
        if (act === 'cancel') call.agent.cancel()
        return act
      },
      render: (act) =>
        act.endsWith('image') ? [image] : act === 'long' ? 'data '.repeat(3000) : act === 'empty' ? '' : act,
      failure: (act) => (act === 'failed-image' ? 'FAILED' : undefined),
    })
    ctx.tools.register(ctx, probe)

    const seen = new Set<string>()
    ctx.on('session/event', (_, { type, data }) => {
      if (type === 'surface/replace') seen.add(data.reason)
      if (type === 'turn/end') seen.add(data.outcome)
      if (type === 'assistant/message') seen.add(`finish ${data.finish}`)
    })

    /** What a process leaves behind if it dies after any one event. */
    async function crash(eventsLost: number) {
      const { header, events } = agent.session
      await agent.dispose()
      const survivor = ctx.sessions.create(header, events.slice(0, Math.max(1, events.length - eventsLost)))
      survivor.close()
      agent = await ctx.agents.resume(survivor.id)
    }

    const property = fc.asyncProperty(
      fc.constantFrom(FLASH, OPUS),
      fc.array(action, { minLength: 6, maxLength: 14 }),
      async (first, actions) => {
        server.violations.length = 0
        agent = await agentOn(first)
        for (const step of actions) {
          queue = 'replies' in step ? [...step.replies] : []
          if ('model' in step) agent.session.append('model/selected', { model: step.model })
          else if ('eventsLost' in step) await crash(step.eventsLost)
          else if ('compact' in step) await ctx.commands.run(agent, '/compact').catch(() => {})
          else agent.followup(userMessage([...textBlocks(`Go: ${step.say}`), ...(step.image ? [image] : [])]))
          await agent.idle()
        }
        queue = []
        for (const model of [OPUS, FLASH]) {
          agent.session.append('model/selected', { model })
          expect([await ask(agent), server.violations]).toEqual([{ outcome: 'completed' }, []])
        }
        await agent.dispose()
      },
    )
    await fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 100) })

    expect([...seen]).toEqual(
      expect.arrayContaining([
        'compaction',
        'image-rejected',
        'reasoning-rejected',
        'input-refused',
        'cancelled',
        'failed',
        'interrupted',
        'finish cancelled',
        'finish length',
      ]),
    )
    expect(server.requests.filter(({ raw }) => raw.includes('"signature"')).length).toBeGreaterThan(20)
  },
)
