import type { Agent } from '#core/agent/agent'
import type { SandboxPolicy } from '#native-sandbox/policy'
import type { Mirror } from './providers/mirror.ts'

/** The home folder of the default user in E2B's templates. */
export const REMOTE_HOME = '/home/user'

export interface E2b {
  /** Runs `work` on the agent's sandbox, which is started if need be and first gets the person's latest changes. */
  use<T>(agent: Agent, policy: SandboxPolicy, work: (mirror: Mirror) => Promise<T>): Promise<T>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    e2b: E2b
  }
}
