import type { ChangedFile } from '#capabilities/checkpoints/events'
import type { Restoration, Restored } from '#capabilities/checkpoints/results'
import type { Agent } from '#core/agent/agent'
import type { Rewound } from './results.ts'

interface RewindRequest {
  /** The seq of the start of the first turn to take back. */
  turn: number
  conversation: boolean
  /** The files to restore, each with the version that the preview saw. */
  files: Pick<Restoration, 'path' | 'before'>[]
}

export interface Rewind {
  preview(agent: Agent, turn: number): Promise<Restoration[]>
  rewind(agent: Agent, request: RewindRequest): Promise<Rewound>
  /** Takes back what the spans did to a file, or one hunk of that. Throws `CHANGED_SINCE` unless forced. */
  revert(agent: Agent, file: ChangedFile, options: { hunk?: number; turn?: number; force?: boolean }): Promise<Restored>
  /** Takes back a rewind of files, a revert or an undo, by the seq of its event. */
  undo(agent: Agent, seq: number): Promise<Restored>
  /** Takes back the rewind that made this session, and returns the one that it came from. */
  undoConversation(agent: Agent): Promise<Required<Pick<Rewound, 'session'>> & Restored>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    rewind: Rewind
  }
}
