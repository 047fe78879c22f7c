import * as z from 'zod/mini'
import { BridleError } from '../errors.ts'
import { definePlugin } from '../kernel/plugin.ts'
import { Registry } from '../kernel/registry.ts'
import type { Llm, LlmProvider } from './llm.ts'
import { parseModelRef } from './model-ref.ts'

export default definePlugin({
  config: z.strictObject({ defaultModel: z.string() }),
  apply(ctx, config) {
    const providers = new Registry<LlmProvider>('model provider')
    const defaultModel = parseModelRef(config.defaultModel)
    ctx.provide('llm', {
      register: (owner, provider) => providers.add(owner, provider.id, provider),
      provider(id) {
        const provider = providers.get(id)
        if (provider) return provider
        const known = [...providers.visible().keys()].join(', ')
        throw new BridleError('NO_PROVIDER', `There is no model provider "${id}". Choose from: ${known}.`)
      },
      defaultModel: () => defaultModel,
    } satisfies Llm)
  },
})
