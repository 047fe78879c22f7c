import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { openWork } from '#core/session/open-work'
import type { Session } from '#core/session/session'

/** How many events come before the reply whose calls are still open: those that made the parent's last request. */
function settledLength({ events, header }: Session): number {
  const state = openWork.init(header)
  return events.reduce((length, event) => (openWork.apply(state, event).calls.size > 0 ? length : event.seq + 1), 0)
}

export default definePlugin({
  inject: ['subagents', 'agents', 'sessions', 'llm'],
  apply(ctx) {
    const { subagents, agents, sessions, llm } = ctx

    subagents.provider(ctx, 'fresh', ({ id, project, session }, { model, preset }, worktree) =>
      agents.create({
        cwd: project,
        worktree,
        parentId: id,
        model: model ?? session.summary.model,
        preset: preset ?? session.header.preset,
      }),
    )

    subagents.provider(ctx, 'fork', async ({ id, session }, { model, preset }, worktree) => {
      if (preset && preset !== session.header.preset) {
        throw new BridleError('BAD_FORK', 'A fork keeps its parent’s preset. Use a fresh context for another.')
      }
      if (model) llm.provider(model.provider)
      const fork = sessions.fork(id, settledLength(session), { parentId: id, ...(worktree && { worktree }) })
      if (model) fork.append('model/selected', { model })
      fork.close()
      return agents.resume(fork.id)
    })
  },
})
