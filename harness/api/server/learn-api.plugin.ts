import type {} from '#capabilities/learn/learn'
import { resolveFolder } from '#core/agent/agents'
import { definePlugin } from '#core/kernel/plugin'

export default definePlugin({
  inject: ['api', 'learn'],
  apply(ctx) {
    const { api, learn } = ctx
    api.method(ctx, 'learn.insights', async ({ project }) => (await learn.learner()).insights(resolveFolder(project)))
    api.method(ctx, 'learn.accept', async ({ project, id, text }) =>
      (await learn.learner()).accept(resolveFolder(project), id, text),
    )
    api.method(ctx, 'learn.polish', async ({ text }) => (await learn.learner()).polish(text))
    for (const action of ['dismiss', 'restore', 'remove'] as const) {
      api.method(ctx, `learn.${action}`, async ({ project, id }) =>
        (await learn.learner())[action](resolveFolder(project), id),
      )
    }
  },
})
