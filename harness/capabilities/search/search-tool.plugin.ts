import * as z from 'zod/mini'
import { definePlugin } from '#core/kernel/plugin'
import { alsoAsking, defineTool } from '#core/tools/tool'
import { SEARCH_TOOL } from './search.ts'

const SESSIONS = 10

const input = z.object({ query: z.string(), all_projects: z.optional(z.boolean()) })
const found = z.object({ id: z.string(), title: z.string(), date: z.string(), matches: z.array(z.string()) })

export default definePlugin({
  inject: ['search', 'tools'],
  apply(ctx) {
    const { search, tools } = ctx
    const tool = defineTool({
      name: SEARCH_TOOL,
      description: 'Find words in the conversations of this project, past and present.',
      input,
      output: z.array(found),
      card: 'generic',
      title: ({ query }) => query,
      parallel: () => true,
      async execute({ query, all_projects }, { agent }) {
        const results = await search.find({
          text: query,
          cwd: all_projects ? undefined : agent.project,
          limit: SESSIONS,
        })
        return results.map(({ session: { id, title, updatedAt }, matches }) => ({
          id,
          title,
          date: new Date(updatedAt).toISOString().slice(0, 10),
          matches: matches.map(({ from, snippet }) => `${from}: ${snippet.join('')}`),
        }))
      },
      render: (results) =>
        results
          .map(({ id, title, date, matches }) => [`${title} (${date}, ${id})`, ...matches].join('\n  '))
          .join('\n') || 'No session has that.',
    })
    tools.register(ctx, tool)

    ctx.on('tools/pre-execute', async (call, next) => {
      const decision = await next()
      if (call.tool !== tool || !input.parse(call.input).all_projects) return decision
      return alsoAsking(decision, [{ kind: 'call', reason: 'It searches the sessions of your other projects.' }])
    })
  },
})
