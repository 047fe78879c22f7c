import { definePlugin } from '#core/kernel/plugin'

export default definePlugin({
  inject: ['agents', 'api', 'sandbox'],
  apply(ctx) {
    const { agents, api, sandbox } = ctx
    api.method(ctx, 'sandbox.status', () => sandbox.status())
    api.method(ctx, 'sandbox.defaultMode', () => sandbox.defaultMode)
    api.method(ctx, 'sandbox.setMode', async ({ id, mode }) => sandbox.setMode(await agents.resume(id), mode))
  },
})
