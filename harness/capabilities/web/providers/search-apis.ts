import * as z from 'zod/mini'
import type { Environment } from '#capabilities/subprocess/subprocess'
import { BridleError } from '#core/errors'
import type { WebResult } from '../web.ts'
import { exchange } from './http.ts'

const SNIPPET_CHARS = 1000
const DEEPSEEK_QUERY_CHARS = 128

const REQUESTS = {
  exa: (query: string, count: number) => ({
    path: '/search',
    body: { query, numResults: count, contents: { highlights: { maxCharacters: SNIPPET_CHARS } } },
  }),
  perplexity: (query: string, count: number) => ({
    path: '/search',
    body: { query, max_results: count, max_tokens_per_page: SNIPPET_CHARS / 4 },
  }),
  deepseek(query: string, count: number) {
    if (Array.from(query).length <= DEEPSEEK_QUERY_CHARS) return { path: '/v1/tools/search', body: { query, count } }
    throw new BridleError('INVALID_ARGS', `DeepSeek takes a query of up to ${DEEPSEEK_QUERY_CHARS} characters.`)
  },
} satisfies Record<string, (query: string, count: number) => { path: string; body: object }>

const text = z.nullish(z.string())

/** The three answer alike, but for the names of the excerpt and the date. */
const Answer = z.object({
  results: z.array(
    z.object({
      url: z.string(),
      title: text,
      highlights: z.nullish(z.array(z.string())),
      summary: text,
      snippet: text,
      publishedDate: text,
      date: text,
    }),
  ),
})

const ADVICE: Record<number, string> = {
  401: 'Its key was refused; the person can replace it in Settings → Integrations.',
  402: 'The account has no credit left.',
  429: 'There were too many searches. Search again later, one at a time.',
}

interface Service {
  id: keyof typeof REQUESTS
  name: string
  url: string
  key: string
  env: Environment
}

function parseJson(json: string): unknown {
  try {
    return JSON.parse(json)
  } catch {
    return undefined
  }
}

export async function searchApi(
  { id, name, url, key, env }: Service,
  query: string,
  count: number,
  signal: AbortSignal,
): Promise<WebResult[]> {
  const { path, body } = REQUESTS[id](query, count)
  const credential = id === 'exa' ? { 'x-api-key': key } : { authorization: `Bearer ${key}` }
  const { status, bytes } = await exchange(env, new URL(url.replace(/\/$/, '') + path), {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...credential },
    body: [Buffer.from(JSON.stringify(body))],
    signal,
  })
  const answer = status === 200 && Answer.safeParse(parseJson(bytes.toString())).data
  if (!answer) {
    const said = ADVICE[status] ?? bytes.toString().replaceAll(key, '[key]').slice(0, 300)
    throw new BridleError('SEARCH_FAILED', `${name} gave no list of results (HTTP ${status}). ${said}`)
  }
  return answer.results.slice(0, count).map((result) => ({
    title: result.title?.slice(0, 300) || result.url,
    url: result.url,
    snippet: (result.highlights?.join(' … ') || result.summary || result.snippet || '').slice(0, SNIPPET_CHARS),
    date: (result.publishedDate ?? result.date)?.slice(0, 10),
  }))
}
