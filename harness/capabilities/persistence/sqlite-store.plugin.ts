import { definePlugin } from '#core/kernel/plugin'
import { SqliteStore } from './sqlite-store.ts'

export default definePlugin({
  inject: ['kernel'],
  apply(ctx) {
    const store = new SqliteStore(ctx.kernel.home)
    ctx.effect(function* () {
      yield () => store.close()
      yield ctx.provide('store', store)
    })
  },
})
