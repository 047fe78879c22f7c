import * as z from 'zod/mini'
import { definePlugin } from '#core/kernel/plugin'
import { defineTool } from '#core/tools/tool'
import { nonBlank } from '#core/validate'

const COUNT = 8

export default definePlugin({
  inject: ['tools', 'webSearch'],
  apply(ctx) {
    const { tools, webSearch } = ctx
    const search = defineTool({
      name: 'web_search',
      description: 'Search the web with a short query. Read a result with web_fetch.',
      input: z.object({ query: nonBlank }),
      output: z.array(
        z.object({ title: z.string(), url: z.string(), snippet: z.string(), date: z.optional(z.string()) }),
      ),
      card: 'web',
      title: ({ query }) => query,
      parallel: () => true,
      execute: async ({ query }, { agent, signal }) =>
        (await webSearch.providerFor(agent)).search(query, COUNT, signal),
      render: (results) =>
        results
          .map(
            ({ title, url, snippet, date }) =>
              `${title}${date ? ` (${date})` : ''}\n${url}\n${snippet.replaceAll(/\s+/g, ' ')}`,
          )
          .join('\n\n') || 'Nothing was found.',
    })
    tools.register(ctx, search)
  },
})
