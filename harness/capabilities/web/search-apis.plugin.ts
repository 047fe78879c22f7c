import * as z from 'zod/mini'
import type {} from '#capabilities/models/model-access'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'

const APIS = [
  { id: 'exa', name: 'Exa', variable: 'EXA_API_KEY' },
  { id: 'perplexity', name: 'Perplexity', variable: 'PERPLEXITY_API_KEY' },
  { id: 'deepseek', name: 'DeepSeek', variable: 'DEEPSEEK_API_KEY' },
] as const

export default definePlugin({
  inject: ['kernel', 'llm', 'modelAccess', 'webSearch'],
  /** Each service's address. */
  config: z.strictObject({
    exa: z._default(z.url(), 'https://api.exa.ai'),
    perplexity: z._default(z.url(), 'https://api.perplexity.ai'),
  }),
  apply(ctx, config) {
    const { kernel, llm, modelAccess: access, webSearch } = ctx

    /** DeepSeek searches with the key of its models, so that key goes only to the address that they have. */
    async function accountOf({
      id,
      variable,
    }: (typeof APIS)[number]): Promise<{ url: string; key?: string; source?: string }> {
      if (id !== 'deepseek') return { url: config[id], ...(await access.key(id, variable)) }
      const { url = 'https://api.deepseek.com', source } =
        (await llm
          .providers()
          .find((each) => each.id === id)
          ?.account?.()) ?? {}
      const key = source === variable ? kernel.env[variable]?.trim() : source && (await access.key(id))?.key
      return { url: url.replace(/\/v1\/?$/, ''), key, source }
    }

    for (const api of APIS) {
      const { id, name, variable } = api
      webSearch.register(ctx, {
        id,
        name,
        keySource: async () => (await accountOf(api)).source,
        async search(query, count, signal) {
          const { url, key } = await accountOf(api)
          const advice = `The person can add one in Settings → Integrations, or set ${variable}.`
          if (!key) throw new BridleError('NO_CREDENTIAL', `${name} has no key. ${advice}`)
          const { searchApi } = await import('./providers/search-apis.ts')
          return searchApi({ id, name, url, key, env: kernel.env }, query, count, signal)
        },
      })
    }
  },
})
