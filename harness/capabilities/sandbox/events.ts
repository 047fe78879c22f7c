import { latest } from '#core/session/events'
import type { Grant, SandboxMode } from '#native-sandbox/grants'

declare module '#core/session/events' {
  interface SessionEventMap {
    'sandbox/mode': { mode: SandboxMode }
    /** Holds for the rest of the session. */
    'sandbox/granted': { grant: Grant }
  }
}

/** A session that has logged no mode has this one. */
export const DEFAULT_MODE: SandboxMode = 'workspace-write'

export const loggedMode = latest('sandbox/mode')
