import { definePlugin } from '#core/kernel/plugin'

export default definePlugin({
  inject: ['api', 'agents', 'goals', 'schedules'],
  apply(ctx) {
    const { api, agents, goals, schedules } = ctx
    api.method(ctx, 'goals.change', async ({ id, revision, change }) => {
      goals.change(await agents.resume(id), revision, change)
    })
    api.method(ctx, 'schedules.cancel', async ({ id, scheduleId }) =>
      schedules.cancel(await agents.resume(id), scheduleId),
    )
  },
})
