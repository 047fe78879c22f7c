import type { ConfinedProcess } from '#capabilities/sandbox/sandbox'
import type { Agent } from '#core/agent/agent'
import type { Grant } from '#native-sandbox/policy'

declare module '@deepseek-ai/cordis' {
  interface Context {
    shell: Shell
  }
}

interface ShellRequest {
  command: string
  cwd?: string
  /** For this command alone. The caller must have had them approved. */
  grants?: readonly Grant[]
  /** Ends the whole tree. */
  signal?: AbortSignal
}

export interface Shell {
  /** The language of commands. */
  dialect: 'bash' | 'powershell'
  /** Starts a script in a fresh shell under the agent's policy. Its input is closed, and all its output is `stdout`. */
  start(agent: Agent, request: ShellRequest): Promise<ConfinedProcess>
}
