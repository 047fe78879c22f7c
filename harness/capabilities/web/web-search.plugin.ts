import * as z from 'zod/mini'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { Registry } from '#core/kernel/registry'
import type { SearchProvider, WebSearch } from './web.ts'

const unavailable = (why: string): BridleError =>
  new BridleError(
    'NO_SEARCH_PROVIDER',
    `${why} The person can change that in Settings → Integrations. Go on without it.`,
  )

export default definePlugin({
  inject: ['llm', 'settings'],
  apply(ctx) {
    const { llm, settings } = ctx
    const providers = new Registry<SearchProvider>('search provider')
    const all = (): SearchProvider[] => [...providers.visible().values()]
    const chosen = settings.section(ctx, 'webSearch', z.string())

    ctx.provide('webSearch', {
      register: (owner, provider) => providers.add(owner, provider.id, provider),
      async providerFor({ session }) {
        const choice = chosen() ?? 'auto'
        if (choice === 'off') throw unavailable('Web search is off.')
        const named = providers.get(choice)
        if (named) return named
        if (choice !== 'auto')
          throw unavailable(`The setting webSearch names "${choice}", which is no search provider.`)
        // A key that was given for a model is no leave to send that company the queries of another's.
        const others = llm.providers().filter(({ id }) => id !== session.summary.model?.provider)
        for (const provider of all()) {
          if (!others.some(({ id }) => id === provider.id) && (await provider.keySource())) return provider
        }
        throw unavailable('No search provider is set up.')
      },
      status: async () => ({
        choice: chosen() ?? 'auto',
        providers: await Promise.all(
          all().map(async (each) => ({ id: each.id, name: each.name, keySource: await each.keySource() })),
        ),
      }),
    } satisfies WebSearch)
  },
})
