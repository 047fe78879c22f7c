/** What clients need to show a session's context, usage, commands and search results. */
export * from '#capabilities/attachments/limits'
export type * from '#capabilities/commands/events'
export { compactionLock } from '#capabilities/compaction/events'
export { breakdown, meter, usedTokens } from '#capabilities/compaction/meter'
export { cacheHitRate, inputTokens, spending } from '#capabilities/compaction/usage'
export type { SearchMatch, SearchResult } from '#capabilities/search/results'
export { mentionOf, SESSION_PREFIX } from '#capabilities/mentions/syntax'
