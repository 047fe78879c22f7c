export interface TerminalInfo {
  id: string
  title: string
  cwd: string
  /** The agent that opened it. The person's own shells have none. */
  ownerId?: string
}

/** The size at which a terminal opens. An agent's keeps it, so that its log reads the same in any view. */
export const TERMINAL_SIZE = { cols: 120, rows: 30 }
