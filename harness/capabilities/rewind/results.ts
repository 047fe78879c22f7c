import type { Restored } from '#capabilities/checkpoints/results'
import type { SessionSummary } from '#core/session/summary'

export interface Rewound extends Restored {
  /** The session that goes on from the earlier point. The old one is archived, whole. */
  session?: SessionSummary
}
