import type {} from '#core/session/events'

declare module '#core/session/events' {
  interface SessionEventMap {
    'review/committed': { commit: string; subject: string; files: number }
  }
}
