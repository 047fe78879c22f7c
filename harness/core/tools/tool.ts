import type * as z from 'zod/mini'
import type { Agent } from '../agent/agent.ts'
import type { ContentBlock } from '../llm/messages.ts'
import type { CardKind, CardView } from './cards.ts'

export interface Tool<Input = unknown, Output = unknown> {
  name: string
  description: string
  input: z.ZodMiniType<Input>
  /** A JSON Schema that the model gets in place of the one made from `input`. */
  parameters?: Record<string, unknown>
  /** Keeps it out of the tool list: the model is told its name, and looks the rest up through `use_tool`. */
  deferred?: boolean
  /** What `execute` returns: JSON that programs can use. The model gets `render` of it. */
  output: z.ZodMiniType<Output>
  card: CardKind
  /** The card's one line: the command, the path, the pattern. */
  title(input: Input): string
  /** True if it changes nothing anywhere, false if it may change things beyond the sandbox's reach. */
  readOnly?: boolean
  /** Whether this call may overlap its neighbours. By default it runs alone. */
  parallel?(input: Input): boolean
  /** Whether it may change the project other than through `ctx.fs`. By default, only a `terminal` card does. */
  writesFiles?: boolean
  /** How long `execute` may take, if not the default. `Infinity` for a tool that waits by design or has its own limit. */
  timeoutMs?: number
  /** Must settle soon after `call.signal` aborts. */
  execute(input: Input, call: ToolCall): Promise<Output>
  render(output: Output, input: Input): string | ContentBlock[]
  view?(output: Output, input: Input): CardView
  /** A code for an output that counts as a failure, such as a command's non-zero exit. */
  failure?(output: Output): string | undefined
}

export function defineTool<Input, Output>(tool: Tool<Input, Output>): Tool<Input, Output> {
  return tool
}

/** A call on its way through the pipeline. The same object reaches every stage. */
export interface ToolCall {
  readonly id: string
  readonly agent: Agent
  readonly tool: Tool
  /** Already checked against `tool.input`. Only the outermost `tools/pre-execute` listener may put another here. */
  input: unknown
  /** The call that made this one, if the model did not. */
  readonly parentId?: string
  /** A `tools/execute` listener may put a stricter one here. */
  signal: AbortSignal
  /** Shows output in the call's card while it runs. */
  progress(text: string): void
}

export interface ToolResult {
  content: ContentBlock[]
  /** Absent if the tool did not return. */
  output?: unknown
  view?: CardView
  errorCode?: string
}

/** Something that a call may do only with a person's consent. Capabilities add kinds by declaration merging. */
export interface PermissionMap {
  /** To run this call at all. */
  call: { reason: string }
}

export type Permission = { [Kind in keyof PermissionMap]: { kind: Kind } & PermissionMap[Kind] }[keyof PermissionMap]

export type Verdict = { decision: 'allow' } | { decision: 'deny'; reason: string }
export type Decision = Verdict | { decision: 'ask'; permissions: Permission[] }

/** Returns the reason to refuse a call, if any. It runs after approval, and nothing overrules it. */
export type Guard = (call: ToolCall) => string | undefined

declare module '@deepseek-ai/cordis' {
  interface Events {
    'tools/pre-execute'(call: ToolCall, next: () => Promise<Decision>): Promise<Decision>
    /** Answers an `ask`. If no listener does, the answer is no. */
    'tools/approve'(call: ToolCall, permissions: Permission[], next: () => Promise<Verdict>): Promise<Verdict>
    /** Around the tool's body, for timeouts and metrics. */
    'tools/execute'(call: ToolCall, next: () => Promise<unknown>): Promise<unknown>
    /** Sees the result of every call that had valid input, refusals and failures too, and may return another. */
    'tools/post-execute'(call: ToolCall, next: () => Promise<ToolResult>): Promise<ToolResult>
    /** The result has been logged. */
    'tools/result'(call: ToolCall, result: ToolResult): void
  }
}

/** What a `tools/pre-execute` listener returns in order to ask for `permissions` on top of what others decided. */
export function alsoAsking(decision: Decision, permissions: Permission[]): Decision {
  if (decision.decision === 'deny' || permissions.length === 0) return decision
  return {
    decision: 'ask',
    permissions: [...(decision.decision === 'ask' ? decision.permissions : []), ...permissions],
  }
}
