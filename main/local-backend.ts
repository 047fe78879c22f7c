import { BridleError } from '#core/errors'
import { startHarness, type HarnessOptions } from '#hosts/harness'
import type { Backend } from './backend.ts'
import { systemCipher } from './cipher.ts'

export async function startLocalBackend(options: HarnessOptions): Promise<Backend> {
  const { ctx, dispose } = await startHarness(options, (root) => root.provide('cipher', systemCipher))
  const api = ctx.get('api')
  if (!api)
    throw new BridleError('BAD_CONFIG', `The profile ${options.profile} has no API: add the bundle "api" to it.`)
  return {
    attach(port) {
      const stop = api.serve({
        send: (text) => port.postMessage(text),
        onMessage: (listener) => port.on('message', ({ data }) => listener(String(data))),
      })
      port.on('close', stop).start()
    },
    dispose,
  }
}
