import type { Agent } from '#core/agent/agent'
import type { Permission, ToolCall } from '#core/tools/tool'

export type Access = 'read' | 'write'

/** Whose sandbox policy applies. A call also gets the one path that the person allowed it. */
export type Actor = ToolCall | { agent: Agent; id?: undefined; signal?: AbortSignal }

export interface FileChange {
  agent: Agent
  callId?: string
  /** The real path. */
  path: string
  /** Absent if the file is new. */
  before?: Buffer
  after: Buffer
}

/** Files as an agent may see them. A path is absolute, starts with `~/` or `$TMPDIR/`, or is relative to the agent's folder. */
export interface FileSystem {
  /** The real path. Throws `SANDBOX_DENIED` if the policy refuses the access. */
  locate(actor: Actor, path: string, access: Access): string
  /** What the person must allow before the call can have this path, if the policy refuses it and a grant would help. */
  request(call: ToolCall, path: string, access: Access, reason: string): Permission | undefined
  /** The bytes of a regular file, in chunks. */
  read(actor: Actor, path: string): AsyncIterable<Buffer>
  /** Makes or replaces a file, all or nothing. Changes to one file take turns; a throw from `next` changes nothing. */
  change(actor: Actor, path: string, next: (before: Buffer | undefined) => Promise<Buffer>): Promise<void>
  /** Runs ripgrep on a file or folder until `take` returns false. It gets a real path and the rest of the record. */
  search(actor: Actor, path: string, query: Query, take: (path: string, rest: string) => boolean): Promise<void>
}

export interface Query {
  /** Only files that match. Ignored files stay out. */
  glob?: string
  /** ripgrep's arguments for a search of contents. Without them, files are listed. */
  args?: string[]
  includeIgnored?: boolean
}

/** A change holds the file in memory twice. */
export const MAX_CHANGE_BYTES = 64 * 2 ** 20

declare module '@deepseek-ai/cordis' {
  interface Context {
    fs: FileSystem
  }
  interface Events {
    /** Around each write through this seam. Commands change files without it. */
    'fs/change'(change: FileChange, write: () => Promise<void>): Promise<void>
  }
}
