import type { Context } from '../kernel/plugin.ts'
import type { Account } from './account.ts'
import type { FinishReason, Message, ModelRef, RequestHeader, ToolSchema, Usage } from './messages.ts'
import type { ModelInfo } from './model-info.ts'
import type { Reply } from './reply.ts'

export interface LlmRequest {
  header: RequestHeader
  /** For a session this is one array that only grows, until compaction swaps it; so adapters can cache by it. */
  messages: readonly Message[]
  /** Below the model's own output limit. */
  maxOutput?: number
  /** Lets a provider keep a session's requests near their cache. */
  sessionId?: string
}

export interface LlmProvider {
  id: string
  name: string
  /** Never offered in the picker, and never a default. */
  hidden?: boolean
  models(): Promise<ModelInfo[]>
  /** For a provider that also serves models that it does not list. */
  model?(id: string): Promise<ModelInfo>
  /** For a provider that a person sets up. */
  account?(): Promise<Account>
  /** The body that `stream` would send, for a person to inspect, if it can be told without sending. */
  body?(request: LlmRequest): Promise<string | undefined>
  /** Streams the answer into `reply`. Every failure is thrown, as an `LlmError` where the cause is known. */
  stream(request: LlmRequest, reply: Reply, signal: AbortSignal): Promise<void>
}

interface CompletionRequest {
  model: ModelRef
  system: string
  messages: readonly Message[]
  /** Some providers refuse a history that has calls unless the tools come too. */
  tools?: ToolSchema[]
  maxOutput?: number
  /** Not worth a wait: think as little as the model allows, and give up early. */
  quick?: boolean
}

interface Completion {
  text: string
  finish: FinishReason
  usage?: Usage
}

interface CompletionFailure {
  request: CompletionRequest
  signal: AbortSignal
  error: unknown
  attempt: number
}

export interface Llm {
  register(ctx: Context, provider: LlmProvider): () => Promise<void>
  /** For providers that come and go with the settings. A registered one of the same id wins. */
  source(ctx: Context, name: string, list: () => LlmProvider[]): () => Promise<void>
  provider(id: string): LlmProvider
  providers(): LlmProvider[]
  model(ref: ModelRef): Promise<ModelInfo>
  /** For a session that has not chosen one. */
  defaultModel(): ModelRef
  /** One attempt. It returns only if the model finished, and then `reply.usage` has its cost. */
  stream(request: LlmRequest, reply: Reply, signal: AbortSignal): Promise<FinishReason>
  /** An answer outside any session's history, for a title or a summary. Passing faults are retried. */
  complete(request: CompletionRequest, signal: AbortSignal): Promise<Completion>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    llm: Llm
  }
  interface Events {
    /** A listener may name the model for new sessions, in place of the configured one. */
    'llm/default-model'(configured: ModelRef): ModelRef | undefined
    /** `complete` failed. Return `retry` to send it again, after any wait. */
    'llm/completion-error'(failure: CompletionFailure): Promise<'retry' | undefined>
  }
}
