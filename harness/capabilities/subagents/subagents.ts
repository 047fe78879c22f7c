import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import type { ModelRef } from '#core/llm/messages'
import type { WorktreeRef } from '#core/session/events'
import type { ChildEnd } from './events.ts'

export interface SubagentRequest {
  prompt: string
  /** By default, the prompt's first words. */
  name?: string
  /** `fresh` by default. */
  provider?: string
  /** The parent's, by default. So is the preset. */
  model?: ModelRef
  preset?: string
  /** A JSON Schema that the child's answer must match. It arrives as `output`. */
  schema?: Record<string, unknown>
  continuable?: boolean
  /** The child works in a git worktree of its own, which starts with the parent's files. */
  worktree?: boolean
  /** The parent is told when the child settles. Otherwise the caller reports the result. */
  background?: boolean
  /** Stops the child. For one in the background, it covers only the start. */
  signal?: AbortSignal
  callId?: string
}

export interface SubagentResult extends ChildEnd {
  /** The last that the child said. */
  text: string
  output?: unknown
  /** Where the work of a child with its own worktree is, and how to get it. */
  worktree?: string
}

export interface SubagentRun {
  id: string
  name: string
  /** Of a child in the background. */
  jobId?: string
  /** Resolves once the child and all below it have stopped working. It never rejects. */
  result: Promise<SubagentResult>
}

/** Makes the child, with `parent.id` as its `parentId`, in `worktree` if there is one, and sends it nothing. */
export type SubagentProvider = (parent: Agent, request: SubagentRequest, worktree?: WorktreeRef) => Promise<Agent>

export interface Subagents {
  provider(ctx: Context, name: string, provider: SubagentProvider): () => Promise<void>
  /** For providers that come and go with the settings. A registered one of the same name wins. */
  source(ctx: Context, name: string, list: () => [string, SubagentProvider][]): () => Promise<void>
  /** Returns at once: a child beyond the concurrency limit waits for its turn. */
  start(parent: Agent, request: SubagentRequest): Promise<SubagentRun>
  /** Steers a working child, or sets a continuable one to work again, in the background. */
  message(parent: Agent, name: string, text: string, signal?: AbortSignal): Promise<void>
  /** Stops a child and all below it. */
  interrupt(parent: Agent, name: string): Promise<SubagentResult>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    subagents: Subagents
  }
}
