import { definePlugin } from '../kernel/plugin.ts'
import { Tools } from './tools.ts'

export default definePlugin({
  apply(ctx) {
    ctx.provide('tools', new Tools())
  },
})
