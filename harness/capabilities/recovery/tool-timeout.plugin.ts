import * as z from 'zod/mini'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'

/** It wraps only the tool's body, so the wait for an approval does not count. */
export default definePlugin({
  config: z.strictObject({ seconds: z._default(z.number().check(z.positive(), z.maximum(86_400)), 600) }),
  apply(ctx, { seconds }) {
    ctx.on('tools/execute', async (call, next) => {
      const { name, timeoutMs = seconds * 1000 } = call.tool
      if (timeoutMs === Infinity) return next()
      const outer = call.signal
      const limit = new AbortController()
      const stop = (): void => limit.abort(outer.reason)
      const { promise: overdue, reject } = Promise.withResolvers<never>()
      const timer = setTimeout(() => {
        const advice = 'Check what it did before you repeat it.'
        const error = new BridleError('TOOL_TIMEOUT', `${name} was stopped after ${timeoutMs / 1000} s. ${advice}`)
        reject(error)
        limit.abort(error)
      }, timeoutMs)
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
