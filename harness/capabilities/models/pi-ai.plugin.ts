import { definePlugin } from '#core/kernel/plugin'
import type { LlmProvider } from '#core/llm/llm'
import { PI_PROVIDERS } from './providers/pi-ai/catalog.ts'

/** Anthropic, OpenAI, Google and the rest. Nothing of pi-ai loads until one of them is asked for something. */
export default definePlugin({
  inject: ['kernel', 'llm', 'modelAccess', 'credentials', 'state'],
  apply(ctx) {
    const { kernel, llm, modelAccess: access, credentials, state } = ctx
    const providers = Object.keys(PI_PROVIDERS).map((id): LlmProvider => {
      let loading: Promise<Required<Pick<LlmProvider, 'models' | 'model' | 'account' | 'body' | 'stream'>>> | undefined
      const load = (): NonNullable<typeof loading> =>
        (loading ??= import('./providers/pi-ai/provider.ts').then(({ loadProvider }) =>
          loadProvider(id, { env: kernel.env, access, credentials, state }),
        ))
      return {
        id,
        name: id,
        models: async () => (await load()).models(),
        model: async (model) => (await load()).model(model),
        account: async () => (await load()).account(),
        body: async (request) => (await load()).body(request),
        stream: async (request, reply, signal) => (await load()).stream(request, reply, signal),
      }
    })
    llm.source(ctx, 'pi-ai', () => providers)
  },
})
