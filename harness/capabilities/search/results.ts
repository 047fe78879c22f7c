import type { SessionSummary } from '#core/session/summary'

export interface SearchMatch {
  seq: number
  from: 'title' | 'person' | 'agent' | 'tool'
  /** The text before the first word that was found, that word, and the text after it. */
  snippet: [string, string, string]
}

export interface SearchResult {
  session: SessionSummary
  /** The latest few. */
  matches: SearchMatch[]
}
