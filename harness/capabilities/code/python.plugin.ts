import * as z from 'zod/mini'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { findProgram } from '#native-sandbox/programs'

export default definePlugin({
  inject: ['code', 'sandbox', 'subprocess'],
  config: z.strictObject({ interpreter: z.optional(z.string()) }),
  apply(ctx, config) {
    const { code, sandbox, subprocess } = ctx
    const name = process.platform === 'win32' ? 'python.exe' : 'python3'
    code.register(ctx, 'python', async (program, send) => {
      const interpreter = config.interpreter ?? findProgram(name, (await subprocess.environment()).PATH)
      if (!interpreter) throw new BridleError('NO_RUNTIME', `${name} is not on the PATH. The person must install it.`)
      return (await import('./providers/python.ts')).startPython(sandbox, interpreter, program, send)
    })
  },
})
