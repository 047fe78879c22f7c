import type { Environment, OwnedProcess, Program } from '#native-sandbox/process/owned'

export type { Environment, OwnedProcess, Program }

declare module '@deepseek-ai/cordis' {
  interface Context {
    subprocess: Subprocess
  }
}

export interface SpawnRequest {
  /** Outside the sandbox, a program on PATH is taken from a project's folders only if it is nowhere else. */
  argv: readonly string[]
  cwd: string
  /** Laid over the inherited environment. `undefined` removes a variable. */
  env?: Environment
  /** Without this, standard input is closed. */
  stdin?: boolean
  /** Sends standard error to `stdout` too. */
  mergeOutput?: boolean
  /** Ends the whole tree. */
  signal?: AbortSignal
}

/** Runs programs with all of the person's rights. Whatever a model or a project chose goes through `sandbox`. */
export interface Subprocess {
  /** Bridle's own environment, with the login shell's PATH. */
  environment(): Promise<Environment>
  /** Rejects with SPAWN_FAILED if the program cannot be started. The tree ends with Bridle at the latest. */
  spawn(request: SpawnRequest): Promise<OwnedProcess>
  /** What to give a pseudo-terminal, so that the program's tree ends when the terminal closes. */
  terminal(request: Pick<SpawnRequest, 'argv' | 'cwd' | 'env'>): Promise<Program>
}
