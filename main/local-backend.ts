import { BridleError } from '#core/errors'
import { startHarness, type HarnessOptions } from '#hosts/harness'
import { backendOf, type Backend } from './backend.ts'
import { systemCipher } from './cipher.ts'
import { openRemoteWindow } from './remote-window.ts'

export async function startLocalBackend(options: HarnessOptions): Promise<Backend> {
  const { ctx, dispose } = await startHarness(options, (root) => {
    root.provide('cipher', systemCipher)
    root.provide('remoteWindows', { open: openRemoteWindow })
  })
  const api = ctx.get('api')
  if (!api)
    throw new BridleError('BAD_CONFIG', `The profile ${options.profile} has no API: add the bundle "api" to it.`)
  return {
    ...backendOf(api, dispose),
    onWork(listener) {
      const tell = (): void => listener(ctx.agents.list().some(({ busy }) => busy))
      ctx.on('agent/status', tell)
      tell()
    },
  }
}
