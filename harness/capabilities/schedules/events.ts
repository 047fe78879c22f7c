import type { Projection } from '#core/session/events'

export interface Schedule {
  id: string
  prompt: string
  /** When it is next due. */
  at: number
  everyMs?: number
  /** How many more times it will be sent. */
  left: number
}

declare module '#core/session/events' {
  interface SessionEventMap {
    /** A new schedule, or one that has moved on to its next time. */
    'schedule/set': Schedule
    'schedule/ended': { id: string; reason: 'finished' | 'cancelled' }
  }
}

/** The schedules that are still to be sent, soonest first. They stay with the original when a session is forked. */
export const scheduleList: Projection<readonly Schedule[]> = {
  init: () => [],
  apply(list, { type, data }) {
    if (type === 'session/forked') return []
    if (type !== 'schedule/set' && type !== 'schedule/ended') return list
    const others = list.filter(({ id }) => id !== data.id)
    return type === 'schedule/set' ? [...others, data].sort((a, b) => a.at - b.at) : others
  },
  copy: (state) => state,
}
