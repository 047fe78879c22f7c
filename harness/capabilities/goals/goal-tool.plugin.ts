import * as z from 'zod/mini'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import type { Projection } from '#core/session/events'
import { defineTool } from '#core/tools/tool'
import { nonBlank } from '#core/validate'
import { goalState, type Goal } from './events.ts'

/** A model may set a goal only in answer to the person: otherwise it could renew its own budget. */
const personHasSpoken: Projection<boolean> = {
  init: () => false,
  apply: (state, { type, data }) =>
    type === 'user/message' ? state || data.message.source === 'person' : state && type !== 'goal/changed',
}

function describe(goal: Goal | undefined): string {
  if (!goal) return 'There is no goal.'
  const state = goal.status === 'active' ? 'active' : `${goal.status}, so no more rounds will start`
  return `The goal of this session (${state}):\n${goal.objective}`
}

export default definePlugin({
  inject: ['goals', 'tools', 'prompt', 'commands'],
  apply(ctx) {
    const { goals } = ctx
    /** The revision that the model last read, so that it cannot complete a goal that the person has just replaced. */
    const seen = new WeakMap<Agent, number>()

    ctx.prompt.context(ctx, 'goal', (agent) => {
      const { revision, goal } = agent.session.project(goalState)
      seen.set(agent, revision)
      return revision === 0
        ? []
        : [{ key: 'goal', label: goal ? `Goal ${goal.status}` : 'No goal', text: describe(goal) }]
    })

    const tool = defineTool({
      name: 'goal',
      description:
        'set: only when the person asks you to keep going until something is true. You then get further turns until you ' +
        'complete it (text: the evidence) or block (text: what you need).',
      input: z.object({ action: z.enum(['set', 'complete', 'block']), text: nonBlank }),
      output: z.string(),
      card: 'generic',
      title: ({ action, text }) => `${action}: ${text}`,
      async execute({ action, text }, { agent }) {
        if (action === 'set' && !agent.session.project(personHasSpoken)) {
          throw new BridleError('NOT_ASKED', 'You may set a goal only in answer to a new message from the person.')
        }
        const change = action === 'set' ? { action, objective: text } : { action, note: text }
        const { revision, goal } = goals.change(agent, seen.get(agent) ?? 0, change)
        seen.set(agent, revision)
        return `The goal is ${goal!.status}.`
      },
      render: (text) => text,
    })
    ctx.tools.register(ctx, tool)

    ctx.commands.register(ctx, {
      name: 'goal',
      description: 'Keep the agent working until something is true',
      hint: 'OBJECTIVE | pause | resume | clear',
      run(agent, input) {
        const { revision, goal } = agent.session.project(goalState)
        if (!input) return describe(goal)
        const action = (['pause', 'resume', 'clear'] as const).find((word) => word === input.toLowerCase())
        goals.change(agent, revision, action ? { action } : { action: 'set', objective: input })
        if (!action && !agent.session.summary.title) {
          agent.session.append('session/titled', { title: input.split('\n')[0]!.slice(0, 80).toWellFormed() })
        }
        return undefined
      },
    })
  },
})
