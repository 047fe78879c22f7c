import type { Context } from '../kernel/plugin.ts'
import type { Message, ModelRef, RequestHeader } from './messages.ts'
import type { Reply } from './reply.ts'

export interface ModelInfo {
  id: string
  name: string
  contextWindow: number
}

export interface LlmRequest {
  header: RequestHeader
  /** For a session this is one array that only grows, until compaction swaps it; so adapters can cache by it. */
  messages: readonly Message[]
}

export interface LlmProvider {
  id: string
  name: string
  models(): Promise<ModelInfo[]>
  /** Streams the answer into `reply`. Every failure is thrown, as a `BridleError` where the cause is known. */
  stream(request: LlmRequest, reply: Reply, signal: AbortSignal): Promise<void>
}

export interface Llm {
  register(ctx: Context, provider: LlmProvider): () => Promise<void>
  provider(id: string): LlmProvider
  /** For a session that has not chosen one. */
  defaultModel(): ModelRef
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    llm: Llm
  }
}
