import * as z from 'zod/mini'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { userMessage } from '#core/llm/messages'
import { defineTool } from '#core/tools/tool'
import { nonBlank } from '#core/validate'
import { planMode } from './events.ts'

const verdict = z.object({ accepted: z.boolean(), comment: z.optional(z.string().check(z.maxLength(100_000))) })

export default definePlugin({
  inject: ['commands', 'person', 'tools'],
  apply(ctx) {
    const { person } = ctx
    const tool = defineTool({
      name: 'plan',
      description: 'In plan mode only: show the person your plan, in Markdown, and wait for their verdict.',
      input: z.object({ plan: nonBlank }),
      output: z.string(),
      card: 'generic',
      timeoutMs: Infinity,
      title: ({ plan }) =>
        plan
          .trim()
          .split('\n')[0]!
          .replace(/^#+\s*/, ''),
      async execute({ plan }, { agent, signal }) {
        if (!agent.session.project(planMode)) {
          throw new BridleError('NOT_PLANNING', 'You have no plan to submit for review. Go on with your task.')
        }
        const given = await person.ask(agent, 'plan', { plan }, verdict, signal)
        if (!given) return 'No one is there to review it, so plan mode stays on. Give the plan as your final answer.'
        const comment = given.comment?.trim() || undefined
        agent.session.append('plan/reviewed', { plan, accepted: given.accepted, comment })
        if (given.accepted)
          return `The person accepted the plan. Carry it out.${comment ? ` They add: ${comment}` : ''}`
        return `The person did not accept the plan. ${comment ? `They say: ${comment}` : 'Ask what should change.'}`
      },
      render: (text) => text,
    })
    ctx.tools.register(ctx, tool)

    ctx.commands.register(ctx, {
      name: 'plan',
      description: 'Change nothing until you accept a plan',
      hint: 'TASK | off',
      run(agent, input) {
        if (agent.session.header.parentId) {
          throw new BridleError('INHERITED', 'A subagent is in plan mode when the agent that started it is.')
        }
        const on = input.toLowerCase() !== 'off'
        if (on !== agent.session.project(planMode)) agent.session.append('plan/mode', { on })
        if (on && input) agent.followup(userMessage(input))
      },
    })
  },
})
