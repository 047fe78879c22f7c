import * as z from 'zod/mini'
import { definePlugin } from '#core/kernel/plugin'
import { alsoAsking, defineTool } from '#core/tools/tool'
import { LSP_ACTIONS } from './lsp.ts'

export default definePlugin({
  inject: ['lsp', 'sandbox', 'tools'],
  apply(ctx) {
    const { lsp, sandbox, tools } = ctx
    const tool = defineTool({
      name: 'lsp',
      description:
        'Ask a language server about symbol, as it is written in path (on line, or else its first use). ' +
        'symbols outlines the file, or with symbol searches the project.',
      input: z.object({
        action: z.enum(LSP_ACTIONS),
        path: z.string(),
        symbol: z.optional(z.string()),
        line: z.optional(z.int()),
      }),
      output: z.object({
        hits: z.array(z.object({ path: z.string(), line: z.int(), text: z.string() })),
        total: z.int(),
        text: z.optional(z.string()),
      }),
      card: 'search',
      title: ({ action, path, symbol }) => `${action} ${symbol ? `${symbol} in ` : ''}${path}`,
      parallel: () => true,
      execute: (query, call) => lsp.query(call, query),
      render({ hits, total, text }) {
        const lines = hits.map((hit) => `${hit.path}:${hit.line}: ${hit.text}`)
        if (total > hits.length) lines.push(`[and ${total - hits.length} more]`)
        return text || lines.join('\n') || 'The language server found none.'
      },
      view: ({ hits, total }) => ({ card: 'search', hits, truncated: total > hits.length }),
    })
    tools.register(ctx, tool)

    ctx.on('tools/pre-execute', async (call, next) => {
      const reason = call.tool === tool && (await sandbox.gap(call.agent))
      return alsoAsking(await next(), reason ? [{ kind: 'call', reason }] : [])
    })
  },
})
