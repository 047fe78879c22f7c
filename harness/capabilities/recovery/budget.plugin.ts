import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { budgetSchema } from './budget-schema.ts'
import { chosenBudget, type Budget, type Spending } from './events.ts'
import type { Budgets } from './recovery.ts'

function overrun({ tokens, dollars }: Budget, spent: Spending): string | undefined {
  if (tokens && spent.tokens >= tokens)
    return `${spent.tokens.toLocaleString('en')} of ${tokens.toLocaleString('en')} tokens`
  return dollars && spent.dollars >= dollars ? `$${spent.dollars.toFixed(2)} of $${dollars.toFixed(2)}` : undefined
}

/** Stops a session before the next request once it, or one above it, has spent its budget. */
export default definePlugin({
  inject: ['sessions', 'store', 'settings'],
  apply(ctx) {
    const { sessions, store, settings } = ctx
    const configured = settings.section(ctx, 'budget', budgetSchema)

    const budgets: Budgets = {
      fallback: () => configured() ?? {},
      limit(id) {
        const session = sessions.get(id)
        const header = session?.header ?? sessions.header(id)
        const chosen = session ? session.project(chosenBudget) : sessions.read(id).reduce(chosenBudget.apply, undefined)
        return chosen ?? (header.parentId ? {} : budgets.fallback())
      },
      spent(id) {
        const { tokens, cost } = sessions.get(id)?.summary ?? store.summary(id) ?? { tokens: 0, cost: 0 }
        return store
          .list({ parentId: id })
          .map((child) => budgets.spent(child.id))
          .reduce((sum, part) => ({ tokens: sum.tokens + part.tokens, dollars: sum.dollars + part.dollars }), {
            tokens,
            dollars: cost,
          })
      },
    }

    sessions.define(ctx, ['budget/set'])
    ctx.provide('budgets', budgets)
    ctx.on('agent/pre-step', ({ agent }) => {
      const headerOf = (id?: string): typeof agent.session.header | undefined => (id ? store.header(id) : undefined)
      for (
        let header = agent.session.header as ReturnType<typeof headerOf>;
        header;
        header = headerOf(header.parentId)
      ) {
        const limit = budgets.limit(header.id)
        const used = (limit.tokens ?? limit.dollars) && overrun(limit, budgets.spent(header.id))
        if (used)
          throw new BridleError('BUDGET_EXCEEDED', `The session has spent its budget: ${used}. Raise it to go on.`)
      }
    })
  },
})
