import * as z from 'zod/mini'
import type { Agent } from '../agent/agent.ts'
import type { Loop } from '../agent/events.ts'
import { BridleError } from '../errors.ts'
import { definePlugin } from '../kernel/plugin.ts'
import { outputLimit } from '../llm/llm-error.ts'
import { CallPool } from '../tools/pool.ts'
import { requestAnswer, type LoopServices } from './request.ts'
import { gatherStep, isSteered } from './step.ts'

const CUT_OFF = 'Your reply hit the output limit, so none of its calls ran. Do the work in smaller pieces.'

export default definePlugin({
  inject: ['llm', 'prompt', 'tools'],
  config: z.strictObject({ maxParallelCalls: z._default(z.int().check(z.positive()), 10) }),
  apply(ctx, { maxParallelCalls }) {
    const { llm, prompt, tools } = ctx
    const services: LoopServices = { llm, prompt, tools }

    /** One request and the calls that it makes. Returns whether the model is owed their results. */
    async function runStep(agent: Agent, signal: AbortSignal, opensTurn: boolean): Promise<boolean> {
      const { session } = agent
      const messages = await gatherStep(agent, signal, opensTurn)
      if (!messages) return false
      const context = await prompt.pendingContext(agent, opensTurn)
      signal.throwIfAborted()
      session.append('step/start', {})
      for (const message of [...context, ...messages]) session.append('user/message', { message })

      const { content, finish } = await requestAnswer(services, agent, signal)
      const calls = content.filter((block) => block.type === 'tool-call')
      if (finish === 'length' && calls.length === 0) throw outputLimit()
      const refusal = finish === 'length' ? new BridleError('OUTPUT_LIMIT', CUT_OFF) : undefined
      const pool = new CallPool(maxParallelCalls)
      await Promise.all(calls.map((call) => pool.run(tools.prepare(agent, { ...call, refusal }, signal))))
      signal.throwIfAborted()
      session.append('step/end', {})
      return calls.length > 0
    }

    async function runTurn(agent: Agent, signal: AbortSignal): Promise<void> {
      for (let opensTurn = true; ; opensTurn = false) {
        if ((await runStep(agent, signal, opensTurn)) || isSteered(agent)) continue
        await agent.scope.serial('agent/turn-stopping', agent, signal)
        if (!isSteered(agent)) return
      }
    }

    ctx.provide('loop', {
      runTurn: (agent, signal) => agent.scope.waterfall('agent/turn', agent, signal, () => runTurn(agent, signal)),
    } satisfies Loop)
  },
})
