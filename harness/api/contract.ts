import type * as z from 'zod/mini'
import type { ErrorInfo } from '#core/errors'
import type { Endpoint } from './define.ts'
import { approvalEndpoints } from './endpoints/approvals.ts'
import { changeEndpoints } from './endpoints/changes.ts'
import { contextEndpoints } from './endpoints/context.ts'
import { integrationEndpoints } from './endpoints/integrations.ts'
import { jobEndpoints } from './endpoints/jobs.ts'
import { mcpEndpoints } from './endpoints/mcp.ts'
import { learnEndpoints } from './endpoints/learn.ts'
import { modelEndpoints } from './endpoints/models.ts'
import { replayEndpoints } from './endpoints/replay.ts'
import { remoteEndpoints } from './endpoints/remote.ts'
import { pluginEndpoints } from './endpoints/plugins.ts'
import { sandboxEndpoints } from './endpoints/sandbox.ts'
import { sessionEndpoints } from './endpoints/sessions.ts'
import { teamEndpoints } from './endpoints/team.ts'
import { transferEndpoints } from './endpoints/transfer.ts'
import { workspaceEndpoints } from './endpoints/workspace.ts'
import { worktreeEndpoints } from './endpoints/worktrees.ts'

/** Everything that a client can ask of a harness, over any transport. */
export const contract = {
  ...modelEndpoints,
  ...mcpEndpoints,
  ...replayEndpoints,
  ...pluginEndpoints,
  ...sandboxEndpoints,
  ...approvalEndpoints,
  ...sessionEndpoints,
  ...jobEndpoints,
  ...integrationEndpoints,
  ...learnEndpoints,
  ...contextEndpoints,
  ...changeEndpoints,
  ...teamEndpoints,
  ...remoteEndpoints,
  ...transferEndpoints,
  ...workspaceEndpoints,
  ...worktreeEndpoints,
}

type Contract = typeof contract
type Names<Kind> = { [Name in keyof Contract]: Contract[Name]['kind'] extends Kind ? Name : never }[keyof Contract]

export type MethodName = Names<'method'>
export type FeedName = Names<'feed'>
export type Input<Name extends keyof Contract> = z.input<Contract[Name]['input']>
export type CheckedInput<Name extends keyof Contract> = z.output<Contract[Name]['input']>
export type Output<Name extends keyof Contract> =
  Contract[Name] extends Endpoint<'method' | 'feed', unknown, infer Value> ? Value : never

export type Outcome = { value?: unknown; error?: ErrorInfo }

/** The functions on the wire. */
export interface HostFunctions {
  call(name: string, input: unknown): Promise<Outcome>
  subscribe(id: number, name: string, input: unknown): Promise<Outcome>
  unsubscribe(id: number): void
}

export interface ClientFunctions {
  push(id: number, value: unknown): void
  /** The feed has broken off. */
  fail(id: number, error: ErrorInfo): void
}

/** A connection that carries JSON text both ways: a MessagePort, a WebSocket or a pipe. */
export interface Channel {
  send(text: string): void
  onMessage(listener: (text: string) => void): void
}
