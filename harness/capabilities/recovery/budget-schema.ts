import * as z from 'zod/mini'

export const budgetSchema = z.strictObject({
  tokens: z.optional(z.int().check(z.positive())),
  dollars: z.optional(z.number().check(z.positive())),
})
