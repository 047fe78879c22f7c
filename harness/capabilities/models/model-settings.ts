import * as z from 'zod/mini'

const tokens = z.int().check(z.positive())
const price = z.number().check(z.nonnegative())

export const providerId = z.string().check(z.regex(/^[\w.-]{1,60}$/, 'use letters, digits, dots and dashes'))

function isPlainUrl(text: string): boolean {
  const url = URL.parse(text)
  return /^https?:\/\//i.test(text) && url !== null && !url.username && !url.password
}

export const serverUrl = z
  .string()
  .check(z.refine(isPlainUrl, 'expected an address such as http://localhost:11434/v1, with no password in it'))

/** What a person may say of a model, over what its provider says. */
const modelOverrides = z.partial(
  z.strictObject({
    contextWindow: tokens,
    maxOutput: tokens,
    images: z.boolean(),
    efforts: z.array(z.string()),
    prices: z.strictObject({
      input: price,
      output: price,
      cacheRead: z.optional(price),
      cacheWrite: z.optional(price),
    }),
  }),
)

const providerSettings = z.partial(
  z.strictObject({
    url: serverUrl,
    // The sandbox keeps variables with such names from commands, and so out of the log.
    keyVariable: z
      .string()
      .check(z.regex(/^\w+_(KEY|TOKEN)$/, 'expected the name of a variable that ends in _KEY or _TOKEN')),
    models: z.nullable(z.record(z.string(), z.nullable(modelOverrides))),
  }),
)

export const providersSection = z.record(providerId, z.nullable(providerSettings))
export const modelSection = z.string().check(z.regex(/^[^/]+\/./, 'expected provider/id'))
export const idleSection = z.number().check(z.nonnegative(), z.maximum(86_400))

export const DEFAULT_IDLE_SECONDS = 300

export type ProviderSettings = z.output<typeof providerSettings>
