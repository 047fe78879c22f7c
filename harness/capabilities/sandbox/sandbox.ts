import type { OwnedProcess, Program, SpawnRequest } from '#capabilities/subprocess/subprocess'
import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import type { SessionHeader } from '#core/session/events'
import type { SandboxStatus } from '#native-sandbox/enforcement'
import type { Grant, SandboxMode, SandboxPolicy } from '#native-sandbox/policy'

declare module '@deepseek-ai/cordis' {
  interface Context {
    sandbox: Sandbox
    world: World
  }
}

declare module '#core/tools/tool' {
  interface PermissionMap {
    network: { reason: string }
    path: { path: string; access: 'read' | 'write'; reason: string }
  }
}

export interface ConfinedRequest extends Omit<SpawnRequest, 'cwd'> {
  /** The agent's folder by default. */
  cwd?: string
  /** For this process alone. The caller must have had them approved. */
  grants?: readonly Grant[]
  /** On this machine, even if agents' programs run in another `World`. */
  local?: boolean
}

export interface ConfinedProcess extends OwnedProcess {
  /** The changes to protected files that were undone, complete once `exited` settles. Later ones go to the agent. */
  repairs: string[]
}

/** The part of node-pty's terminal that Bridle uses. */
export interface Pty {
  onData(listener: (text: string) => void): void
  onExit(listener: (end: { exitCode: number; signal?: number }) => void): void
  write(text: string): void
  resize(cols: number, rows: number): void
  kill(signal?: string): void
  pause(): void
  resume(): void
}

/** Another machine for agents' programs. While a row provides one, `sandbox` starts them there. */
export interface World {
  spawn(agent: Agent, policy: SandboxPolicy, request: ConfinedRequest): Promise<ConfinedProcess>
  terminal(agent: Agent, policy: SandboxPolicy, request: ConfinedRequest): Promise<Pty>
}

export interface ConfinedTerminal extends Program {
  /** In another `World`, the program is already running on this. */
  pty?: Pty
  /** Settles if the agent loses a right that the program has. End the program then. */
  revoked: Promise<void>
  /** Call this when the terminal's program has exited. */
  release(): void
}

export interface Sandbox {
  /** The mode in which a new session starts. */
  defaultMode: SandboxMode
  /** The session's logged mode, but never wider than a limit or than that of the agent that started it. */
  mode(agent: Agent): SandboxMode
  setMode(agent: Agent, mode: SandboxMode): void
  /** Logs a grant for the rest of the session. */
  grant(agent: Agent, grant: Grant): void
  /** Adds grants that are kept elsewhere and can be revoked, for as long as the plugin of `ctx` lasts. */
  addGrantSource(ctx: Context, source: (agent: Agent) => readonly Grant[]): void
  /** Adds a ceiling on the mode. Under a read-only ceiling, grants to write count for nothing. */
  addLimit(ctx: Context, limit: (agent: Agent) => SandboxMode | undefined): void
  /** For work on a copy: what is hidden from this session is hidden from every agent that starts afterwards. */
  hideAsFrom(ctx: Context, original: SessionHeader): void
  /** Call this when a limit or a grant source has narrowed: it ends the processes that hold a lost right. */
  recheck(): void
  /** What the agent may do now, with `grants` on top. It is cached, and made again when the files behind it change. */
  policy(agent: Agent, grants?: readonly Grant[]): SandboxPolicy
  /** The hidden paths inside a session's folder, whatever its mode and grants. */
  hidden(header: SessionHeader): string[]
  /** Why a command of this agent needs the person's consent, where the backend cannot confine it. */
  gap(agent: Agent): Promise<string | undefined>

  /** Runs a program under the agent's policy, or rejects with SANDBOX_UNAVAILABLE. The tree ends with the agent. */
  spawn(agent: Agent, request: ConfinedRequest): Promise<ConfinedProcess>
  /**
   * Starts a program ahead of an equal `spawn`, which uses it only if the policy is still fresh. The program must do
   * nothing until it gets input. It is dropped when the agent goes idle.
   */
  prewarm(agent: Agent, request: ConfinedRequest): void
  /** What to give a pseudo-terminal, so that the program in it is confined. */
  terminal(agent: Agent, request: Pick<ConfinedRequest, 'argv' | 'cwd' | 'env' | 'grants'>): Promise<ConfinedTerminal>
  /** Wrap Bridle's own change to a protected path (or a folder of them) in this, or a running command's watch undoes it. */
  changing<T>(realPath: string, change: () => Promise<T>): Promise<T>
  /** Probes this machine. Once the strongest backend has passed, the answer is kept. */
  status(): Promise<SandboxStatus>
}
