import * as z from 'zod/mini'
import { LlmError } from '#core/llm/llm-error'
import { IMAGE_LIMITS, type ModelInfo } from '#core/llm/model-info'
import { providerError } from './failures.ts'
import { authorization, routeUrl } from './providers/chat-completions/endpoint.ts'
import { readBody, type Transport } from './transport.ts'

export interface Server {
  url: string
  key?: string
}

const ASSUMED_WINDOW = 32_768
const PROBE_TIMEOUT_MS = 5000

const size = z.catch(z.optional(z.int().check(z.positive())), undefined)
const words = z.optional(z.array(z.string()))

/** vLLM and some gateways give the window here; the others have routes of their own. */
const listing = z.object({
  data: z.nullable(
    z.array(z.object({ id: z.string(), owned_by: z.nullish(z.string()), max_model_len: size, context_length: size })),
  ),
})
const llamaProps = z.object({
  default_generation_settings: z.object({ n_ctx: size }),
  modalities: z.optional(z.object({ vision: z.boolean() })),
})
const lmStudioModels = z.object({
  data: z.array(z.object({ id: z.string(), type: z.string(), loaded_context_length: size })),
})
const ollamaRunning = z.object({ models: z.array(z.object({ name: z.string(), context_length: size })) })
const ollamaModel = z.object({ capabilities: words })

interface Details {
  window?: number
  sees?: boolean
  embeds?: boolean
}

export function assumedModel(id: string, { window = ASSUMED_WINDOW, sees }: Details = {}): ModelInfo {
  const name = id.replace(/^.*[\\/](?=[^\\/]+\.gguf$)/, '')
  return { id, name, contextWindow: window, maxOutput: 8192, efforts: [], images: sees ? IMAGE_LIMITS : undefined }
}

/** The chat models of an OpenAI-compatible server, with what llama.cpp, LM Studio or Ollama adds about them. */
export async function serverModels(transport: Transport, { url: baseUrl, key }: Server): Promise<ModelInfo[]> {
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS)

  async function ask<T>(route: string, schema: z.ZodMiniType<T>, payload?: object): Promise<T> {
    const url = routeUrl(baseUrl, route)
    const body = payload ? [Buffer.from(JSON.stringify(payload))] : []
    const headers = { 'content-type': 'application/json', ...authorization(key) }
    const response = await transport.send(url, { method: payload ? 'POST' : 'GET', headers, body, signal })
    const text = await readBody(response, url.host)
    const { statusCode: status } = response
    if (status !== 200) throw await providerError({ provider: url.host, key, status, body: text })
    try {
      return schema.parse(JSON.parse(text))
    } catch {
      throw new LlmError('BAD_ENDPOINT', `${url.host} did not list any models. Check the URL, which often ends in /v1.`)
    }
  }
  const extra = <T>(route: string, schema: z.ZodMiniType<T>, payload?: object): Promise<T | undefined> =>
    ask(`../${route}`, schema, payload).catch(() => undefined)

  const models = (await ask('models', listing)).data ?? []
  const isOwnedBy = (owner: string): boolean => models.some((model) => model.owned_by === owner)
  const props = isOwnedBy('llamacpp') ? await extra('props', llamaProps) : undefined
  const studio = isOwnedBy('organization_owner') ? await extra('api/v0/models', lmStudioModels) : undefined
  const running = isOwnedBy('library') ? await extra('api/ps', ollamaRunning) : undefined

  async function detailsOf(id: string): Promise<Details> {
    if (props) return { window: props.default_generation_settings.n_ctx, sees: props.modalities?.vision }
    const listed = studio?.data.find((model) => model.id === id)
    if (listed)
      return { window: listed.loaded_context_length, sees: listed.type === 'vlm', embeds: listed.type === 'embeddings' }
    if (!running) return {}
    const can = (await extra('api/show', ollamaModel, { model: id }))?.capabilities
    const window = running.models.find(({ name }) => name === id)?.context_length
    return { window, sees: can?.includes('vision'), embeds: can?.includes('embedding') }
  }

  const described = models.map(async ({ id, max_model_len, context_length }) => {
    const details = await detailsOf(id)
    return details.embeds ? [] : [assumedModel(id, { window: max_model_len ?? context_length, ...details })]
  })
  return (await Promise.all(described)).flat()
}
