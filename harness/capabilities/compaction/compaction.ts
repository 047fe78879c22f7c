import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import type { SurfaceEdit } from '#core/session/events'
import type { CompactionReason } from './events.ts'

export interface CompactionRequest {
  agent: Agent
  signal: AbortSignal
  reason: CompactionReason
  /** The tokens that the messages may take, as `tokensOf` counts them. */
  room: number
  /** What the person wants the summary to keep. */
  focus?: string
}

/** The seam that decides what a history becomes. When, the lock and the log are the `compaction` plugin's. */
interface Compactor {
  /** The edits that shorten the surface. Throws `stuck` if none would gain enough. */
  shorten(request: CompactionRequest): Promise<SurfaceEdit[]>
}

export function stuck(reason: CompactionReason): BridleError {
  const explanation =
    reason === 'manual'
      ? 'There is too little to summarise yet.'
      : 'The context cannot be made small enough: instructions, tools and the request fill it. Shorten the instructions, or choose a model with a larger window or a preset with fewer tools.'
  return new BridleError('COMPACTION_STUCK', explanation)
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    compactor: Compactor
  }
}
