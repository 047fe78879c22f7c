import { definePlugin } from '../kernel/plugin.ts'
import { Scope } from '../kernel/scope.ts'
import { Sessions } from './sessions.ts'

export default definePlugin({
  inject: ['store'],
  async apply(ctx) {
    const sessions = new Sessions(ctx.store, await Scope.open(ctx))
    ctx.effect(function* () {
      yield () => sessions.closeAll()
      // Undone first, and waits for the plugins that use the service.
      yield ctx.provide('sessions', sessions)
    })
  },
})
