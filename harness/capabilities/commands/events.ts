import type {} from '#core/session/events'

export interface CommandInfo {
  /** Without the slash. */
  name: string
  description: string
  /** What may follow the name, such as `[focus]`. */
  hint?: string
}

declare module '#core/session/events' {
  interface SessionEventMap {
    /** A command had something to tell the person. */
    'command/output': { name: string; output: string }
  }
}
