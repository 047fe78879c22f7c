import * as z from 'zod/mini'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { parseModelRef } from '#core/llm/model-ref'
import { defineTool } from '#core/tools/tool'
import { nonBlank } from '#core/validate'
import { children } from './events.ts'
import { OUTCOME_WORDS, report } from './report.ts'

const childResult = z.object({
  name: z.string(),
  outcome: z.enum(['running', 'completed', 'failed', 'cancelled', 'interrupted']),
  jobId: z.optional(z.string()),
  text: z.string(),
  output: z.optional(z.unknown()),
  worktree: z.optional(z.string()),
  error: z.optional(z.object({ code: z.string(), message: z.string() })),
})

export default definePlugin({
  inject: ['tools', 'subagents'],
  apply(ctx) {
    const { tools, subagents } = ctx

    const subagent = defineTool({
      name: 'subagent',
      description:
        'Give a self-contained task to another agent in this folder and get its report. Several calls run at once. ' +
        'context: fresh (default) sees only the prompt; fork sees this conversation too. ' +
        'background: return now and be told when it ends; do not poll. continuable: you can message it afterwards. ' +
        'worktree: it edits its own git worktree, and you choose whether to take the changes. ' +
        'schema: JSON Schema for its answer. model: provider/id.',
      input: z.object({
        prompt: nonBlank,
        name: z.optional(z.string()),
        context: z.optional(z.string()),
        background: z.optional(z.boolean()),
        continuable: z.optional(z.boolean()),
        worktree: z.optional(z.boolean()),
        schema: z.optional(z.looseObject({})),
        model: z.optional(z.string()),
        preset: z.optional(z.string()),
      }),
      output: childResult,
      card: 'generic',
      title: ({ name, prompt }) => name ?? prompt,
      parallel: () => true,
      timeoutMs: Infinity,
      async execute({ context, model, ...request }, { agent, signal, id }) {
        const chosen = { provider: context, model: model ? parseModelRef(model) : undefined }
        const { name, jobId, result } = await subagents.start(agent, { ...request, ...chosen, signal, callId: id })
        return request.background ? { name, jobId, outcome: 'running' as const, text: '' } : { name, ...(await result) }
      },
      render: ({ name, jobId, outcome, ...rest }) =>
        outcome === 'running'
          ? `Subagent "${name}" is working, as ${jobId}. You will be told when it ends, even if you end your turn first.`
          : report(name, { outcome, ...rest }),
      failure: ({ outcome }) =>
        outcome === 'running' || outcome === 'completed' ? undefined : `SUBAGENT_${outcome.toUpperCase()}`,
    })

    const control = defineTool({
      name: 'subagent_control',
      description: 'List your subagents, or message or interrupt one by name.',
      input: z.object({
        action: z.enum(['list', 'message', 'interrupt']),
        name: z.optional(z.string()),
        text: z.optional(nonBlank),
      }),
      output: z.string(),
      card: 'generic',
      title: ({ action, name = '' }) => `${action} ${name}`.trim(),
      async execute({ action, name = '', text }, { agent, signal }) {
        if (action === 'interrupt') return report(name, await subagents.interrupt(agent, name))
        if (action === 'message') {
          if (!text) throw new BridleError('INVALID_ARGS', 'A message needs `text`.')
          await subagents.message(agent, name, text, signal)
          return `Sent. You will be told when "${name}" ends.`
        }
        const lines = agent.session.project(children).map((child) => {
          const state = child.end ? OUTCOME_WORDS[child.end.outcome] : 'is working'
          return `"${child.name}" ${state}${child.continuable ? ' (continuable)' : ''}`
        })
        return lines.join('\n') || 'You have no subagents.'
      },
      render: (text) => text,
    })

    tools.register(ctx, subagent)
    tools.register(ctx, control)
  },
})
