import * as z from 'zod/mini'
import type { Agent } from '#core/agent/agent'
import type { ErrorInfo } from '#core/errors'
import type { Context } from '#core/kernel/plugin'

const positive = z.number().check(z.positive())

/** Part of the config of each tool that runs programs. */
export const limitsConfig = {
  /** Time in which the program is not just waiting for a call. */
  seconds: z._default(positive, 60),
  memoryMb: z._default(positive, 256),
  calls: z._default(positive, 5000),
}

type Limits = Record<keyof typeof limitsConfig, number>

/** How code inside the isolate reaches the host. */
export type GuestCall = (name: string, input: unknown) => Promise<unknown>

export interface Program {
  agent: Agent
  /** The body of an async function. */
  source: string
  limits: Limits
  /** Runs inside the TypeScript isolate and returns more globals. It is sent as text, so it can use nothing around it. */
  globals?(call: GuestCall): Record<string, unknown>
  /** `tools.read(x)` arrives as `tools.read` and the JSON of `x`. Must settle soon after `signal` aborts. */
  onCall(name: string, input: string, signal: AbortSignal): Promise<unknown>
  onPrint(text: string): void
}

export interface ProgramResult {
  printed: string
  returned?: string
  error?: ErrorInfo
}

export type GuestMessage =
  | { type: 'print'; text: string }
  | { type: 'call'; id: number; name: string; input: string }
  | { type: 'end'; returned?: string; error?: ErrorInfo }

export type CallReply = { id: number; value?: unknown; error?: ErrorInfo }

/** A program that has been started. */
export interface Guest {
  reply(reply: CallReply): void
  /** Whether it has been computing since this was last asked. */
  busy?(): boolean
  /** Resolves when nothing of it runs any more. */
  stop(): Promise<void>
}

export type Runtime = (program: Program, send: (message: GuestMessage) => void) => Promise<Guest>

/** Runs programs that a model wrote. */
export interface Code {
  register(ctx: Context, language: string, runtime: Runtime): void
  /** Resolves when the program and every call that it made have ended. */
  run(language: string, program: Program, signal: AbortSignal): Promise<ProgramResult>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    code: Code
  }
}
