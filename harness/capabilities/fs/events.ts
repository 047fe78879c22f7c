import type { Projection } from '#core/session/events'

export interface SeenFile {
  path: string
  /** The SHA-256 of the whole file. */
  version: string
  /** If the agent named one. */
  encoding?: string
}

declare module '#core/session/events' {
  interface SessionEventMap {
    /** The agent read or wrote the file, and so may change this version of it. */
    'fs/seen': SeenFile
  }
}

export const seenFiles: Projection<Map<string, SeenFile>> = {
  init: () => new Map(),
  apply: (files, event) => (event.type === 'fs/seen' ? files.set(event.data.path, event.data) : files),
}
