import { rm } from 'node:fs/promises'
import { definePlugin } from '#core/kernel/plugin'
import { spillFolder, tempFolder } from '#native-sandbox/default-policy'

/** Deleting a session takes its spilled output and temporary files with it. */
export default definePlugin({
  inject: ['kernel'],
  apply(ctx) {
    const { home } = ctx.kernel
    ctx.on('session/deleting', async (id) => {
      for (const folder of [spillFolder(home, id), tempFolder(home, id)]) {
        await rm(folder, { recursive: true, force: true, maxRetries: 3 })
      }
    })
  },
})
