import type {} from '#core/session/events'

declare module '#core/session/events' {
  interface SessionEventMap {
    /** This session is the conversation of `from`, less its last `turns`. `restored` is an event in that log. */
    'rewind/conversation': { from: string; turns: number; files: number; restored?: number }
  }
}
