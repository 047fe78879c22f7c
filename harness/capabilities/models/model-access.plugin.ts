import { AsyncLocalStorage } from 'node:async_hooks'
import * as z from 'zod/mini'
import { BridleError, describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { IMAGE_LIMITS } from '#core/llm/model-info'
import { parseModelRef } from '#core/llm/model-ref'
import { credentialName, SAVED_KEY, type ModelAccess, type ProviderCredential } from './model-access.ts'
import { DEFAULT_IDLE_SECONDS, idleSection, modelSection, providersSection } from './model-settings.ts'
import { Transport } from './transport.ts'

export default definePlugin({
  inject: ['kernel', 'settings', 'credentials'],
  apply(ctx) {
    const { kernel, settings, credentials } = ctx
    const model = settings.section(ctx, 'model', modelSection)
    const effort = settings.section(ctx, 'effort', z.string())
    const idle = settings.section(ctx, 'idleSeconds', idleSection)
    const providers = settings.section(ctx, 'providers', providersSection)
    const trial = new AsyncLocalStorage<{ provider: string; key: string }>()
    const idleSeconds = (): number => idle() ?? DEFAULT_IDLE_SECONDS

    const access: ModelAccess = {
      transport: new Transport(kernel.env, idleSeconds),
      idleSeconds,
      configured: () => providers() ?? {},
      withKey: (provider, key, work) => trial.run({ provider, key }, work),

      describe(provider, info) {
        const { images, prices, ...rest } = providers()?.[provider]?.models?.[info.id] ?? {}
        const contextWindow = rest.contextWindow ?? info.contextWindow
        return {
          ...info,
          maxOutput: Math.min(info.maxOutput, Math.floor(contextWindow / 4)),
          ...rest,
          ...(images !== undefined && { images: images ? IMAGE_LIMITS : undefined }),
          ...(prices && { prices: { cacheRead: prices.input, cacheWrite: prices.input, ...prices } }),
        }
      },

      async credential(provider) {
        const tried = trial.getStore()
        if (tried?.provider === provider) return { type: 'api_key', key: tried.key }
        const stored = await credentials.get(credentialName(provider)).catch((error: unknown) => {
          const { code, message } = describeError(error)
          const advice = `Enter it again with \`bridle login ${provider}\`, or put the key in the environment.`
          throw new BridleError(code, `${message} ${advice}`)
        })
        return stored ? (JSON.parse(stored) as ProviderCredential) : undefined
      },

      async key(provider, fallback) {
        const variable = providers()?.[provider]?.keyVariable ?? fallback
        const inEnvironment = variable && kernel.env[variable]?.trim()
        const saved = await access.credential(provider).catch((error: unknown) => {
          if (!inEnvironment) throw error
        })
        if (saved?.key) return { key: saved.key, source: SAVED_KEY }
        return inEnvironment ? { key: inEnvironment, source: variable } : undefined
      },

      readImage: async ({ attachment }) =>
        ctx
          .get('attachments')
          ?.read(attachment)
          .then(
            (bytes) => bytes.toString('base64'),
            () => undefined,
          ),
    }

    ctx.provide('modelAccess', access)
    ctx.effect(() => () => access.transport.close())
    ctx.on('llm/default-model', (configured) => {
      const chosen = model()
      return { ...(chosen ? parseModelRef(chosen) : configured), ...(effort() && { effort: effort() }) }
    })
  },
})
