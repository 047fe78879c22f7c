import { definePlugin } from '#core/kernel/plugin'
import type { LlmProvider } from '#core/llm/llm'
import type { ModelInfo } from '#core/llm/model-info'
import { requestText } from './providers/chat-completions/body.ts'
import type { Endpoint } from './providers/chat-completions/endpoint.ts'
import { streamChat } from './providers/chat-completions/stream.ts'
import { PI_PROVIDERS } from './providers/pi-ai/catalog.ts'
import { assumedModel, serverModels } from './server-models.ts'

/** A server's window changes when it loads a model or restarts. */
const LISTING_LIFE_MS = 60_000

/** Each entry of `providers` in the settings that has a `url` and is not built in. */
export default definePlugin({
  inject: ['llm', 'modelAccess'],
  apply(ctx) {
    const { llm, modelAccess: access } = ctx
    const listings = new Map<string, { at: number; models: ModelInfo[] }>()

    function provider(id: string, url: string): LlmProvider {
      async function refresh(): Promise<ModelInfo[]> {
        const listing = { at: Date.now(), models: listings.get(url)?.models ?? [] }
        try {
          return (listing.models = await serverModels(access.transport, { url, key: (await access.key(id))?.key }))
        } finally {
          listings.set(url, listing)
        }
      }

      const describe = (model: string): ModelInfo =>
        access.describe(id, listings.get(url)?.models.find((each) => each.id === model) ?? assumedModel(model))

      const endpoint = (model: string): Endpoint => ({
        name: id,
        baseUrl: url,
        model: describe(model),
        dialect: 'compatible',
        access,
      })
      return {
        id,
        name: id,
        async models() {
          const named = Object.keys(access.configured()[id]?.models ?? {})
          const listed = await refresh().catch((error: unknown) => {
            if (named.length === 0) throw error
          })
          return [...new Set([...named, ...(listed ?? []).map((model) => model.id)])].map(describe)
        },
        async model(model) {
          // A server that lists nothing may still answer; if it is down, the request will say so.
          if (Date.now() - (listings.get(url)?.at ?? 0) > LISTING_LIFE_MS) await refresh().catch(() => {})
          return describe(model)
        },
        async account() {
          return { name: id, ready: true, source: (await access.key(id))?.source, url, takesKey: true, signIns: [] }
        },
        body: (request) => requestText(request, endpoint(request.header.model.id)),
        async stream(request, reply, signal) {
          const key = (await access.key(id))?.key
          await streamChat({ ...endpoint(request.header.model.id), key }, request, reply, signal)
        },
      }
    }

    llm.source(ctx, 'compatible servers', () =>
      Object.entries(access.configured()).flatMap(([id, entry]) =>
        entry?.url && !Object.hasOwn(PI_PROVIDERS, id) ? provider(id, entry.url) : [],
      ),
    )
  },
})
