import * as z from 'zod/mini'
import { definePlugin } from '../kernel/plugin.ts'

/** Adds a section to the system prompt from configuration alone. */
export default definePlugin({
  inject: ['prompt'],
  config: z.strictObject({ text: z.string(), order: z._default(z.number(), 0), complete: z.optional(z.boolean()) }),
  apply(ctx, section) {
    ctx.prompt.section(ctx, { name: ctx.fiber.name, ...section })
  },
})
