import { forkAtStep } from '#capabilities/replay/fork'
import { rebuildRequest } from '#capabilities/replay/rebuild'
import { definePlugin } from '#core/kernel/plugin'

export default definePlugin({
  inject: ['api', 'agents', 'checkpoints', 'llm', 'sessions', 'worktrees'],
  apply(ctx) {
    const { api, llm } = ctx
    api.method(ctx, 'replay.request', ({ id, seq }) => rebuildRequest(ctx, id, seq))
    api.method(ctx, 'replay.fork', async (fork) => {
      if (fork.model) await llm.model(fork.model)
      return (await forkAtStep(ctx, fork)).session.summary
    })
  },
})
