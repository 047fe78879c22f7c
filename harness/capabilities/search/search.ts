import type { SearchResult } from './results.ts'

export const SEARCH_TOOL = 'search_sessions'

interface SearchQuery {
  /** Words that must all be in one message. Quotes make a phrase. */
  text: string
  /** Only this project's sessions. */
  cwd?: string
  /** How many sessions. */
  limit: number
}

/** Full-text search over every stored session. */
export interface Search {
  /** Newest sessions first. It covers all that is stored, so it first indexes whatever is new. */
  find(query: SearchQuery): Promise<SearchResult[]>
  /** Indexes what is new, at a pace that leaves the host free, so that the next search need not. */
  prepare(): Promise<void>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    search: Search
  }
}
