import type { BackendName, Enforcement } from './enforcement.ts'
import type { PathRule, SandboxPolicy } from './policy.ts'
import type { OwnedProcess, Program, SpawnSpec } from './process/owned.ts'

/** Confines the commands of one agent, which may share a loopback and see each other's processes. */
export interface Cell {
  spawn(policy: SandboxPolicy, spec: SpawnSpec): Promise<OwnedProcess>
  /** What a pseudo-terminal must run for the program to be confined. */
  terminal(policy: SandboxPolicy, program: Program): Promise<Program>
  close(): Promise<void>
}

export interface Backend {
  name: BackendName
  enforcement: Enforcement
  openCell(): Cell
  /** Whether the system itself stops changes to this path, which lies in a writable folder. If not, it is watched. */
  protects(rule: PathRule): boolean
  /** Whether it protects a file and not a path, so that a file which the person replaces is open to running commands. */
  protectsByMount?: boolean
  /** Why a command under this policy needs the person's consent, if the backend cannot keep its promises. */
  gap?(policy: SandboxPolicy): string | undefined
}
