import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import type { WebSearchStatus } from './status.ts'

export interface WebResult {
  title: string
  url: string
  snippet: string
  date?: string
}

export interface SearchProvider {
  id: string
  name: string
  /** Where its key comes from, if it has one. */
  keySource(): Promise<string | undefined>
  search(query: string, count: number, signal: AbortSignal): Promise<WebResult[]>
}

export interface WebSearch {
  register(ctx: Context, provider: SearchProvider): () => Promise<void>
  /** Throws `NO_SEARCH_PROVIDER` if none is set up. */
  providerFor(agent: Agent): Promise<SearchProvider>
  status(): Promise<WebSearchStatus>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    webSearch: WebSearch
  }
}
