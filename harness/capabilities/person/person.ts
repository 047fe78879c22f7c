import type * as z from 'zod/mini'
import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import type { PendingRequest, RequestKind, RequestMap } from './requests.ts'

/** The one inbox in which all agents wait for the person. It logs only the wait: each kind has its own events. */
export interface Person {
  /** Gives nothing, at once, if no one attends. Withdraws the request and rejects when `signal` aborts. */
  ask<Kind extends RequestKind>(
    agent: Agent,
    kind: Kind,
    details: RequestMap[Kind]['details'],
    answer: z.ZodMiniType<RequestMap[Kind]['answer']>,
    signal: AbortSignal,
  ): Promise<RequestMap[Kind]['answer'] | undefined>
  /** A host that can show requests says so, for as long as the plugin of `ctx` lasts or until it leaves. */
  attend(ctx: Context): () => unknown
  /** The oldest first. */
  pending(): PendingRequest[]
  /** Throws `NO_REQUEST` if it is no longer pending. After `BAD_INPUT` it still is. */
  answer(id: string, value: unknown): void
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    person: Person
  }
  interface Events {
    /** A request came or went. */
    'person/requests'(): void
  }
}
