import type { ModelInfo } from '#core/llm/model-info'
import type { ModelAccess } from '../../model-access.ts'

/** A server that speaks chat completions, and the model to ask there. */
export interface Endpoint {
  name: string
  baseUrl: string
  key?: string
  model: ModelInfo
  /** `compatible` sends only what every imitation of OpenAI's API takes. */
  dialect: 'deepseek' | 'compatible'
  access: ModelAccess
}

/** People paste addresses with a final slash, with the route already on, or with a query. */
export function routeUrl(baseUrl: string, route: string): URL {
  const url = new URL(baseUrl)
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, `/${route}`)
  return url
}

export const authorization = (key: string | undefined): object => (key ? { authorization: `Bearer ${key}` } : {})
