import { setTimeout as sleep } from 'node:timers/promises'
import * as z from 'zod/mini'
import { definePlugin } from '#core/kernel/plugin'
import { nextLine, SAMPLE_MODEL } from './script.ts'

/** Stands in for a model in the sample project. */
export default definePlugin({
  inject: ['llm'],
  config: z.strictObject({ wordMs: z._default(z.number(), 25) }),
  apply(ctx, { wordMs }) {
    ctx.llm.register(ctx, {
      id: SAMPLE_MODEL.provider,
      name: 'Sample script',
      hidden: true,
      models: async () => [
        { id: SAMPLE_MODEL.id, name: 'Script (not a model)', contextWindow: 1_000_000, maxOutput: 4096, efforts: [] },
      ],
      async stream({ messages }, reply, signal) {
        const { calls = [], ...line } = nextLine(messages)
        for (const kind of ['reasoning', 'text'] as const) {
          for (const word of line[kind]?.split(/(?<= )/) ?? []) {
            reply[kind](word)
            await sleep(wordMs, undefined, { signal })
          }
        }
        calls.forEach(([name, input], index) => reply.toolCall(index, { name, arguments: JSON.stringify(input) }))
        reply.finish = calls.length > 0 ? 'tool-calls' : 'stop'
      },
    })
  },
})
