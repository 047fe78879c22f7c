import type { Agent } from '#core/agent/agent'
import type { Schedule } from './events.ts'

/** Follow-ups that a live agent is sent when their time comes. */
export interface Schedules {
  add(agent: Agent, schedule: Pick<Schedule, 'prompt' | 'at' | 'everyMs'>): Schedule
  cancel(agent: Agent, id: string): void
  /** Resumes the stored sessions that have a schedule due, which is then sent. */
  wakeDue(): Promise<void>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    schedules: Schedules
  }
}
