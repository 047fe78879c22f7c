import type { LlmRequest } from '../llm/llm.ts'
import type { UserMessage } from '../llm/messages.ts'
import type { Agent } from './agent.ts'

export interface PreStep {
  agent: Agent
  signal: AbortSignal
  opensTurn: boolean
  /** About to be logged and sent. A listener may add to them. */
  messages: UserMessage[]
}

export interface RequestFailure {
  agent: Agent
  signal: AbortSignal
  error: unknown
  /** Counts from 1 within the step. */
  attempt: number
}

/** The seam that a patch replaces to run agents another way. */
export interface Loop {
  /** Returns when the turn is complete. The agent logs its start and end, and closes what a throw leaves open. */
  runTurn(agent: Agent, signal: AbortSignal): Promise<void>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    loop: Loop
  }
  interface Events {
    /** Patches for the preset of an agent that starts in `cwd`. Agents with the same `version` share its plugins. */
    'agent/patches'(cwd: string): { files: string[]; version: string } | undefined
    /** The agent is new or resumed, and has not run. A throw undoes it. */
    'agent/created'(agent: Agent): void | Promise<void>
    /** `agent.busy` changed. */
    'agent/status'(agent: Agent): void
    /** The agent was told to stop, whether or not it was running. */
    'agent/cancelled'(agent: Agent): void
    /** Its work has stopped; its scope and session are about to close. */
    'agent/disposing'(agent: Agent): void | Promise<void>
    /** Around a turn. A listener that does not call `next` runs the turn its own way. */
    'agent/turn'(agent: Agent, signal: AbortSignal, next: () => Promise<void>): Promise<void>
    /** A throw ends the turn as failed. */
    'agent/pre-step'(step: PreStep): void | Promise<void>
    /** May return another header, which is then logged. The messages must stay the session's history. */
    'agent/request'(agent: Agent, next: () => Promise<LlmRequest>): Promise<LlmRequest>
    /** Return `retry` to send the request again, after any wait or repair. */
    'agent/request-error'(failure: RequestFailure): 'retry' | undefined | Promise<'retry' | undefined>
    /** The model has nothing more to do. Steering the agent keeps the turn going. */
    'agent/turn-stopping'(agent: Agent, signal: AbortSignal): void | Promise<void>
  }
}
