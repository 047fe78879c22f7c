import type {} from '#core/kernel/plugin'
import type { OutsideAgentStatus } from './status.ts'

/** Other people's agents, which take a subagent's task over the Agent Client Protocol. */
export interface OutsideAgents {
  list(): Promise<OutsideAgentStatus[]>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    outsideAgents: OutsideAgents
  }
}

declare module '#core/session/events' {
  interface SessionEventMap {
    /** The other agent's own name for this conversation, by which a later turn takes it up. */
    'outside/session': { agent: string; sessionId: string; owner: string }
  }
}
