import { folderOf } from '#capabilities/checkpoints/checkpoints'
import { resolveFolder } from '#core/agent/agents'
import { definePlugin } from '#core/kernel/plugin'

const FIRST_CLEAN_UP_MS = 60_000
const CLEAN_UP_MS = 6 * 3_600_000

export default definePlugin({
  inject: ['api', 'agents', 'checkpoints', 'review', 'rewind', 'sessions'],
  apply(ctx) {
    const { api, agents, checkpoints, review, rewind, sessions } = ctx

    ctx.effect(() => {
      // One that fails is tried again next time.
      const cleanUp = (): void => void checkpoints.cleanUp().catch(() => {})
      const timers = [setTimeout(cleanUp, FIRST_CLEAN_UP_MS), setInterval(cleanUp, CLEAN_UP_MS)]
      return () => timers.forEach(clearTimeout)
    })

    api.method(ctx, 'changes.diff', ({ id, file }) => checkpoints.diff(folderOf(sessions.header(id)), file))
    api.method(ctx, 'changes.count', ({ id, files }) => checkpoints.count(folderOf(sessions.header(id)), files))
    api.method(ctx, 'changes.revert', async ({ id, file, ...rest }) =>
      rewind.revert(await agents.resume(id), file, rest),
    )
    api.method(ctx, 'changes.status', async ({ id }) => (await review.status(await agents.resume(id))) ?? null)
    api.method(ctx, 'changes.commit', async ({ id, message, paths }) =>
      review.commit(await agents.resume(id), message, paths),
    )

    api.method(ctx, 'rewind.preview', async ({ id, turn }) => rewind.preview(await agents.resume(id), turn))
    api.method(ctx, 'rewind.apply', async ({ id, ...request }) => rewind.rewind(await agents.resume(id), request))
    api.method(ctx, 'rewind.undo', async ({ id, seq }) => rewind.undo(await agents.resume(id), seq))
    api.method(ctx, 'rewind.undoConversation', async ({ id }) => rewind.undoConversation(await agents.resume(id)))

    api.method(ctx, 'checkpoints.usage', async () => ({
      projects: await checkpoints.usage(),
      limits: checkpoints.limits,
    }))
    api.method(ctx, 'checkpoints.prepare', ({ folder }) => checkpoints.prepare(resolveFolder(folder)))
    api.method(ctx, 'checkpoints.clear', ({ folder }) => checkpoints.clear(folder))
  },
})
