import { definePlugin } from '#core/kernel/plugin'
import './events.ts'

export default definePlugin({
  inject: ['sessions'],
  apply(ctx) {
    ctx.sessions.define(ctx, ['workflow/step'], { ignorable: true })
  },
})
