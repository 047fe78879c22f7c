import type {} from '#core/session/events'

/** The kinds of request, each with its `details` and its `answer`. Capabilities add them by declaration merging. */
export interface RequestMap {}

export type RequestKind = keyof RequestMap

export type PendingRequest = {
  [Kind in RequestKind]: {
    id: string
    kind: Kind
    details: RequestMap[Kind]['details']
    sessionId: string
    /** The asker's session and those above it, the topmost first. */
    lineage: string[]
    askedAt: number
  }
}[RequestKind]

declare module '#core/session/events' {
  interface SessionEventMap {
    'person/asked': { id: string; kind: string }
    /** The request was answered or withdrawn. */
    'person/settled': { id: string }
  }
}
