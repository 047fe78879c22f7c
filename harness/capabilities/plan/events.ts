import type {} from '#capabilities/person/requests'
import type { Projection } from '#core/session/events'

export interface PlanVerdict {
  accepted: boolean
  comment?: string
}

declare module '#capabilities/person/requests' {
  interface RequestMap {
    plan: { details: { plan: string }; answer: PlanVerdict }
  }
}

declare module '#core/session/events' {
  interface SessionEventMap {
    /** Only a person sets it. */
    'plan/mode': { on: boolean }
    'plan/reviewed': PlanVerdict & { plan: string }
  }
}

/** Whether this session holds its tree in plan mode. A forked child follows its parent, and so keeps no copy. */
export const planMode: Projection<boolean> = {
  init: () => false,
  apply(on, { type, data }) {
    if (type === 'plan/mode') return data.on
    return on && !(type === 'plan/reviewed' && data.accepted) && !(type === 'session/forked' && data.child)
  },
}
