import type { Agent } from '#core/agent/agent'
import type { GoalState } from './events.ts'

export type GoalChange =
  | { action: 'set'; objective: string; maxRounds?: number }
  /** `resume` also grants new rounds to a goal that has none left. */
  | { action: 'pause' | 'resume' | 'complete' | 'block' | 'clear'; note?: string }

export interface Goals {
  /** Fails with `GOAL_CHANGED` unless the goal is still at `revision`. An active goal sets an idle agent to work. */
  change(agent: Agent, revision: number, change: GoalChange): GoalState
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    goals: Goals
  }
}
