import { Reloader } from '#capabilities/plugins/reloader'
import { definePlugin } from '#core/kernel/plugin'

/** Files are watched only where there is an API, so `bridle run` never pays for it. */
export default definePlugin({
  inject: ['agents', 'api', 'kernel'],
  apply(ctx) {
    const { api, kernel } = ctx
    const reloader = new Reloader(ctx)

    api.feed(ctx, 'plugins.watch', (_, push) => {
      void reloader.current().then(push)
      return ctx.on('plugins/status', push)
    })
    api.method(ctx, 'plugins.trees', async () => (await import('#capabilities/plugins/tree')).describeTrees(kernel))
    api.method(ctx, 'plugins.change', async (change) =>
      (await import('#capabilities/plugins/tree')).changeRow(kernel, reloader, change),
    )
  },
})
