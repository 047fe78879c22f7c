import * as z from 'zod/mini'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'

const seconds = (fallback: number): z.ZodMiniType<number> =>
  z._default(z.number().check(z.positive(), z.maximum(86_400)), fallback)

/** It wraps only the tool's body, so the wait for an approval does not count. */
export default definePlugin({
  /** `stopSeconds`: how long a tool that ignores a stop may hold up that stop, a deletion or quitting. */
  config: z.strictObject({ seconds: seconds(600), stopSeconds: seconds(10) }),
  apply(ctx, config) {
    ctx.on('tools/execute', async (call, next) => {
      const { name, timeoutMs = config.seconds * 1000 } = call.tool
      if (timeoutMs === Infinity) return next()
      const outer = call.signal
      const limit = new AbortController()
      const { promise: overdue, reject } = Promise.withResolvers<never>()
      const giveUp = (code: string, what: string): void => {
        const error = new BridleError(code, `${name} ${what}. Check what it did before you repeat it.`)
        reject(error)
        limit.abort(error)
      }
      let timer = setTimeout(giveUp, timeoutMs, 'TOOL_TIMEOUT', `was stopped after ${timeoutMs / 1000} s`)
      const stop = (): void => {
        clearTimeout(timer)
        timer = setTimeout(giveUp, config.stopSeconds * 1000, 'TOOL_OUTCOME_UNKNOWN', 'was told to stop, and did not')
        limit.abort(outer.reason)
      }
      if (outer.aborted) stop()
      outer.addEventListener('abort', stop)
      call.signal = limit.signal
      try {
        return await Promise.race([next(), overdue])
      } finally {
        clearTimeout(timer)
        outer.removeEventListener('abort', stop)
        call.signal = outer
      }
    })
  },
})
