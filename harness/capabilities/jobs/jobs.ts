import type { Agent } from '#core/agent/agent'
import type { ToolCall } from '#core/tools/tool'
import type { Job, JobEnd, JobKind } from './events.ts'

export interface JobControl {
  id: string
  /** Aborts when the job, or its owner, is stopped. */
  signal: AbortSignal
  write(text: string): void
}

export interface JobSpec {
  kind: JobKind
  title: string
  /** The call that starts the job. For a command or a workflow, a person can repeat it. */
  call?: ToolCall
  childId?: string
  /** The starter tells the owner how the job ended, so no notice is sent. */
  quiet?: boolean
  /** Must settle soon after the signal aborts, with nothing left running. A throw is a failure. */
  run(control: JobControl): Promise<JobEnd>
}

export interface JobWait {
  signal: AbortSignal
  ms: number
  /** Ends the wait as soon as the unread output holds this text. */
  until?: string
}

/** Work that outlives the call that started it. An agent reaches only its own jobs, and stopping it stops them. */
export interface Jobs {
  /** Returns the job's id. */
  start(owner: Agent, spec: JobSpec): string
  list(owner: Agent): readonly Job[]
  /** Waits for the job to end, then takes the output that the owner has not read. */
  read(owner: Agent, id: string, wait?: JobWait): Promise<{ job: Job; unread: string }>
  /** Resolves when the job has ended. The owner is told, unless it asked for the stop itself. */
  stop(owner: Agent, id: string, by: 'owner' | 'person'): Promise<void>
  /** Stops the job, then takes the call that started it through the pipeline again. */
  rerun(owner: Agent, id: string): Promise<void>
  /** Ends, in the log, the jobs of processes that have died. */
  sweep(): void
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    jobs: Jobs
  }
}
