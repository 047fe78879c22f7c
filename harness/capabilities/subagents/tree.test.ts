import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { userMessage } from '#core/llm/messages'
import { testHarness } from '#testing/harness'
import type { ScriptedReply, WireRequest } from '#testing/scripted-model'
import { children } from './events.ts'

interface Task {
  fails: boolean
  background: boolean
  context: string
  below: Task[]
}

const task = (depth: number): fc.Arbitrary<Task> =>
  fc.record({
    fails: fc.nat(3).map((roll) => roll === 0),
    background: fc.boolean(),
    context: fc.constantFrom('fresh', 'fork'),
    below: depth === 0 ? fc.constant([]) : fc.array(task(depth - 1), { minLength: 1, maxLength: 3 }),
  })

/** Each agent's prompt is its task, as JSON. */
function script({ messages }: WireRequest): ScriptedReply {
  const cue = messages.findLastIndex(({ role, content }) => role === 'user' && content.startsWith('{'))
  const { fails, below } = JSON.parse(messages[cue]!.content) as Task
  if (below.length === 0 || messages.slice(cue).some(({ role }) => role === 'assistant')) {
    return fails ? { status: 400 } : { text: 'Done' }
  }
  return {
    calls: below.map((each) => ({ tool: 'subagent', args: { ...each, prompt: JSON.stringify(each), name: 'Child' } })),
  }
}

test('whenever a tree is stopped or closed, every child settles with its true outcome and none is left open', async () => {
  const { ctx, newAgent } = await testHarness({ script, patch: [{ id: 'subagents', config: { maxRunning: 2 } }] })
  const ending = fc.constantFrom('cancel' as const, 'dispose' as const)
  const property = fc.asyncProperty(task(2), fc.nat(200), ending, async (top, afterEvents, end) => {
    const lead = await newAgent()
    let seen = 0
    const stopListening = ctx.on('session/event', () => {
      if (seen++ === afterEvents) queueMicrotask(() => void lead[end]())
    })
    lead.followup(userMessage(JSON.stringify(top)))
    await lead.settled()
    await vi.waitFor(() => expect(ctx.agents.list().filter((agent) => agent !== lead)).toEqual([]), {
      timeout: 10_000,
      interval: 5,
    })
    stopListening()
    await lead.dispose()

    const check = (id: string) => {
      const recorded = ctx.sessions.read(id).reduce(children.apply, [])
      const stored = ctx.store.list({ parentId: id })
      expect(recorded).toHaveLength(stored.length)
      for (const child of stored) {
        expect(recorded.find((each) => each.id === child.id)?.end?.outcome).toBe(child.status)
        check(child.id)
      }
    }
    check(lead.id)
  })
  await fc.assert(property, { seed: 1, numRuns: 30, endOnFailure: true })
})

test('a message to an agent that is closing reaches the one that is opened after it', async () => {
  const { ctx, newAgent } = await testHarness({ script: [{ text: 'Here' }] })
  const closing = await newAgent()
  void closing.dispose()
  const agent = await ctx.agents.resume(closing.id)
  agent.followup(userMessage('Hello'))
  expect(await agent.idle()).toEqual({ outcome: 'completed' })
})
