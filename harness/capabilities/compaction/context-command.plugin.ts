import type {} from '#capabilities/commands/commands'
import { definePlugin } from '#core/kernel/plugin'
import { textOf, type Usage } from '#core/llm/messages'
import { breakdown, meter, SUMMARY_SOURCE, usedTokens } from './meter.ts'
import { compactionPoint } from './tokens.ts'
import { cacheHitRate, inputTokens, spending } from './usage.ts'

function describe(usage: Usage): string {
  const cost = usage.cost === undefined ? '' : `, $${usage.cost.toFixed(4)}`
  return `${inputTokens(usage)} in (${cacheHitRate(usage)}% cached), ${usage.output} out${cost}`
}

export default definePlugin({
  inject: ['commands', 'llm'],
  apply(ctx) {
    const { commands, llm } = ctx
    commands.register(ctx, {
      name: 'context',
      description: 'Show what fills the context, what was spent, and the current summary',
      async run({ session }) {
        const model = await llm.model(session.summary.model ?? llm.defaultModel())
        const [filled, spent] = [session.project(meter), session.project(spending)]
        const summary = session.history.find((message) => message.role === 'user' && message.source === SUMMARY_SOURCE)
        return [
          `Context: ${usedTokens(filled)} of ${model.contextWindow} tokens; compacts at ${compactionPoint(model)}`,
          ...breakdown(filled).map(({ label, tokens }) => `  ${label}: ${tokens}`),
          `Last turn: ${describe(spent.turn)}`,
          `Session: ${describe(spent.session)}`,
          ...(summary ? ['', textOf(summary.content)] : []),
        ].join('\n')
      },
    })
  },
})
