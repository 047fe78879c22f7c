import type { Channel } from '#api/contract'

export const MAX_MESSAGE_BYTES = 64 * 2 ** 20
/** A client this far behind has stopped reading. It is dropped, and catches up from the log when it reconnects. */
export const MAX_UNSENT_BYTES = 256 * 2 ** 20

/** What stands behind a window: the API of this process, or a relay to another machine's. */
export interface Served {
  /** The other machine. */
  host?: string
  /** Answers one client, and calls `hangUp` if it no longer can. Call the result when the channel closes. */
  serve(channel: Channel, hangUp: () => void): () => void
}

/** Tells a window which machine it works on. */
export const hostQuery = (host?: string): string => (host ? `?${new URLSearchParams({ host }).toString()}` : '')
