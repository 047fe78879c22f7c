import type { ErrorInfo } from '#core/errors'
import type { Projection } from '#core/session/events'

export type CompactionReason = 'near-limit' | 'overflow' | 'manual'

export interface CompactionEnd {
  /** The size of the context, in tokens. */
  before: number
  after: number
  /** What the model reads in place of the older messages. Absent if shortening tool results was enough. */
  summary?: string
  error?: ErrorInfo
}

declare module '#core/session/events' {
  interface SessionEventMap {
    /** Takes the session's compaction lock. */
    'compaction/start': { reason: CompactionReason; before: number }
    'compaction/end': CompactionEnd
  }
}

/** The compaction that has started and not ended, if any. */
export const compactionLock: Projection<{ before: number } | undefined> = {
  init: () => undefined,
  apply: (lock, { type, data }) => (type === 'compaction/start' ? data : type === 'compaction/end' ? undefined : lock),
  copy: (state) => state,
}
