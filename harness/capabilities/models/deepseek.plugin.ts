import { definePlugin } from '#core/kernel/plugin'
import { IMAGE_LIMITS, type ModelInfo, type Prices } from '#core/llm/model-info'
import { validate } from '#core/validate'
import { noCredential } from './failures.ts'
import { serverUrl } from './model-settings.ts'
import { requestText } from './providers/chat-completions/body.ts'
import type { Endpoint } from './providers/chat-completions/endpoint.ts'
import { streamChat } from './providers/chat-completions/stream.ts'

const ID = 'deepseek'
const NAME = 'DeepSeek'
const KEY_VARIABLE = 'DEEPSEEK_API_KEY'

const PEAK_HOURS_UTC = new Set([1, 2, 3, 6, 7, 8, 9])

/** Half outside the peak hours of weekdays. Chinese holidays are off-peak too, and are not known here. */
function pricesNow(input: number, cacheRead: number, output: number): Prices {
  const now = new Date()
  const share = now.getUTCDay() % 6 !== 0 && PEAK_HOURS_UTC.has(now.getUTCHours()) ? 1 : 0.5
  return { input: input * share, cacheRead: cacheRead * share, cacheWrite: 0, output: output * share }
}

const COMMON = {
  contextWindow: 1_000_000,
  maxOutput: 128_000,
  efforts: ['off', 'low', 'high', 'max'],
  defaultEffort: 'high',
}

const catalog = (): ModelInfo[] => [
  { ...COMMON, id: 'deepseek-flash', name: 'DeepSeek Flash', images: IMAGE_LIMITS, prices: pricesNow(0.3, 0.006, 1.2) },
  { ...COMMON, id: 'deepseek-v4-pro', name: 'DeepSeek V4 Pro', prices: pricesNow(1.32, 0.044, 3.96) },
]

export default definePlugin({
  inject: ['kernel', 'llm', 'modelAccess'],
  apply(ctx) {
    const { kernel, llm, modelAccess: access } = ctx
    const { DEEPSEEK_BASE_URL: urlVariable, [KEY_VARIABLE]: keyVariable } = kernel.env

    const customUrl = (): string | undefined =>
      urlVariable
        ? validate(serverUrl, urlVariable.trim(), 'BAD_ENDPOINT', 'DEEPSEEK_BASE_URL')
        : access.configured()[ID]?.url

    // An address and a key that were set together stay together: the saved key is not sent there.
    const findKey = async (): ReturnType<typeof access.key> =>
      urlVariable && keyVariable ? { key: keyVariable.trim(), source: KEY_VARIABLE } : access.key(ID, KEY_VARIABLE)

    // A model that is newer than this list can be named all the same.
    const describe = (id: string): ModelInfo =>
      access.describe(ID, catalog().find((model) => model.id === id) ?? { ...COMMON, id, name: id })

    const endpoint = (id: string): Endpoint => {
      const baseUrl = customUrl() ?? 'https://api.deepseek.com'
      return { name: NAME, baseUrl, model: describe(id), dialect: 'deepseek', access }
    }

    llm.register(ctx, {
      id: ID,
      name: NAME,
      model: async (id) => describe(id),
      async models() {
        const added = Object.keys(access.configured()[ID]?.models ?? {})
        return [...new Set([...catalog().map(({ id }) => id), ...added])].map(describe)
      },
      async account() {
        const source = (await findKey())?.source
        return { name: NAME, ready: source !== undefined, source, url: customUrl(), takesKey: true, signIns: [] }
      },
      body: (request) => requestText(request, endpoint(request.header.model.id)),
      async stream(request, reply, signal) {
        const key = (await findKey())?.key
        if (!key) throw noCredential(ID, NAME, KEY_VARIABLE)
        await streamChat({ ...endpoint(request.header.model.id), key }, request, reply, signal)
      },
    })
  },
})
