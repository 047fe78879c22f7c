/** The log's types and pure projections, for clients, which import nothing else of the harness. */
export { inbox, type InboxItem } from '#core/agent/inbox'
export { BridleError, describeError, type ErrorInfo } from '#core/errors'
export * from '#core/llm/messages'
export * from '#core/session/events'
export * from '#core/session/live'
export * from '#core/session/summary'
export type * from '#core/tools/cards'
