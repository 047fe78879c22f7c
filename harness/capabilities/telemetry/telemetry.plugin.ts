import * as z from 'zod/mini'
import { definePlugin } from '#core/kernel/plugin'

const config = z.strictObject({
  /** The collector's traces URL. Without one, nothing is sent. */
  url: z.optional(z.url({ protocol: /^https?$/ })),
  protocol: z._default(z.enum(['http/protobuf', 'http/json']), 'http/protobuf'),
  headers: z.optional(z.record(z.string(), z.string())),
  /** Also send messages, arguments and results, with known secrets masked. */
  content: z._default(z.boolean(), false),
})

export default definePlugin({
  inject: ['kernel'],
  config,
  async apply(ctx, { url, ...rest }) {
    if (url) await (await import('./export.ts')).exportTraces(ctx, { url, ...rest })
  },
})
