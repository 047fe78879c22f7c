import { definePlugin } from '#core/kernel/plugin'

export default definePlugin({
  inject: ['api', 'sandbox'],
  apply(ctx) {
    const { api, sandbox } = ctx
    api.method(ctx, 'sandbox.status', () => sandbox.status())
  },
})
