import { definePlugin } from '#core/kernel/plugin'

export default definePlugin({
  inject: ['sessions'],
  apply: (ctx) => void ctx.sessions.define(ctx, ['question/answered'], { ignorable: true }),
})
