import type { Agent } from '#core/agent/agent'
import type { TerminalInfo } from './info.ts'

export interface Terminal {
  readonly info: TerminalInfo
  /** The end of what it has printed, for a viewer that comes late. */
  readonly backlog: string
  /** The program's exit code, or 128 plus the signal that ended it. Undefined if the terminal was closed. */
  readonly exited: Promise<number | undefined>
  /** Returns the function that ends the subscription. */
  onOutput(listener: (text: string) => void): () => void
  write(text: string): void
  resize(cols: number, rows: number): void
  /** Hangs up, and resolves when the program and all that it started have gone. */
  close(): Promise<void>
}

/** Programs on pseudo-terminals. A terminal is listed until its program exits. */
export interface Terminals {
  /** The person's own shell, with all of their rights. No tool reaches it. */
  openShell(cwd: string): Promise<Terminal>
  /** A command, or else a shell, under the agent's sandbox policy. */
  openConfined(agent: Agent, command?: string): Promise<Terminal>
  get(id: string): Terminal
  list(): TerminalInfo[]
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    terminals: Terminals
  }
  interface Events {
    /** A terminal has opened or exited. */
    'terminals/changed'(): void
  }
}
