import * as z from 'zod/mini'
import type { Agent } from '#core/agent/agent'
import { definePlugin } from '#core/kernel/plugin'
import type { Projection } from '#core/session/events'
import type { ToolCall } from '#core/tools/tool'
import { planMode } from './events.ts'

const LOOKING_CARDS = new Set(['read', 'search', 'web'])

const NOTES = {
  top:
    'Plan mode is on: nothing can be changed, so do not try. Look into the task, ask about what is unclear, and then ' +
    'call plan with the steps, the files that they touch and how you will check them.',
  child: 'Plan mode is on: nothing can be changed, so do not try. Look, and report.',
  off: 'Plan mode is off.',
}

const wasTold: Projection<boolean> = {
  init: () => false,
  apply: (told, { type, data }) => told || (type === 'user/message' && data.message.key === 'plan'),
}

export default definePlugin({
  inject: ['agents', 'prompt', 'sandbox', 'sessions', 'tools'],
  /** `allow`: tools that change nothing themselves, or that act only through the sandbox or the pipeline. */
  config: z.strictObject({ allow: z._default(z.array(z.string()), []) }),
  apply(ctx, { allow }) {
    const { agents, sandbox } = ctx
    const isPlanning = (agent: Agent): boolean => agents.lineage(agent).some(({ session }) => session.project(planMode))
    const refusal = ({ agent, tool }: ToolCall): string | undefined =>
      isPlanning(agent) && !tool.readOnly && !LOOKING_CARDS.has(tool.card) && !allow.includes(tool.name)
        ? `Plan mode is on, so ${tool.name} cannot be used until the person accepts a plan.`
        : undefined

    ctx.sessions.define(ctx, ['plan/mode', 'plan/reviewed'])
    sandbox.addLimit(ctx, (agent) => (isPlanning(agent) ? 'read-only' : undefined))
    // Later, so that every listener has seen this event before the next is logged.
    ctx.on('session/event', (_, { type }) => {
      if (type === 'plan/mode') queueMicrotask(sandbox.recheck)
    })
    // The guard also covers a call that was waiting for approval when the mode came on.
    ctx.tools.guard(ctx, refusal)
    ctx.on('tools/pre-execute', async (call, next) => {
      const reason = refusal(call)
      return reason ? { decision: 'deny', reason } : next()
    })

    ctx.prompt.context(ctx, 'plan', (agent) => {
      const on = isPlanning(agent)
      if (!on && !agent.session.project(wasTold)) return []
      const text = !on ? NOTES.off : agent.session.header.parentId ? NOTES.child : NOTES.top
      return [{ key: 'plan', label: `Plan mode ${on ? 'on' : 'off'}`, text }]
    })
  },
})
