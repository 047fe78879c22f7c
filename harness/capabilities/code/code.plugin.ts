import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { Registry } from '#core/kernel/registry'
import type { Code, Runtime } from './code.ts'
import { supervise } from './providers/supervise.ts'

export default definePlugin({
  apply(ctx) {
    const runtimes = new Registry<Runtime>('code runtime')
    ctx.provide('code', {
      register: (owner, language, runtime) => void runtimes.add(owner, language, runtime),
      async run(language, program, signal) {
        const runtime = runtimes.get(language, program.agent.scope)
        if (!runtime) throw new BridleError('NO_RUNTIME', `No active row provides a runtime for ${language}.`)
        return supervise(runtime, program, signal)
      },
    } satisfies Code)
  },
})
