import { definePlugin } from '#core/kernel/plugin'
import { Api } from './api.ts'

export default definePlugin({
  apply(ctx) {
    ctx.provide('api', new Api())
  },
})
