import { definePlugin } from '#core/kernel/plugin'

export default definePlugin({
  inject: ['kernel'],
  async apply(ctx) {
    const { JsonlStore } = await import('./jsonl-store.ts')
    const store = new JsonlStore(ctx.kernel.home)
    ctx.effect(function* () {
      yield () => store.close()
      yield ctx.provide('store', store)
    })
  },
})
