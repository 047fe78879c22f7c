import type { Agent } from '#core/agent/agent'

export interface GitStatus {
  /** Absent on a detached HEAD. */
  branch?: string
  /** The files that differ from HEAD, relative to the agent's folder. */
  paths: string[]
}

export interface Review {
  /** Nothing if the folder is not in a repository. */
  status(agent: Agent): Promise<GitStatus | undefined>
  /** Commits these files as they are now, and returns the short hash. Whatever else is staged stays staged. */
  commit(agent: Agent, message: string, paths: string[]): Promise<string>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    review: Review
  }
}
