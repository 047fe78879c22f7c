import type { Agent } from '#core/agent/agent'
import type { GitStatus } from './results.ts'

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
