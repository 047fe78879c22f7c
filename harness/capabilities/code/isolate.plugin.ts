import { definePlugin } from '#core/kernel/plugin'
import type { Isolates } from './providers/isolates.ts'

export default definePlugin({
  inject: ['code'],
  apply(ctx) {
    let isolates: Promise<Isolates> | undefined
    ctx.code.register(ctx, 'typescript', async (program, send) => {
      isolates ??= import('./providers/isolates.ts').then((module) => new module.Isolates())
      return (await isolates).start(program, send)
    })
    ctx.effect(() => async () => (await isolates)?.close())
  },
})
