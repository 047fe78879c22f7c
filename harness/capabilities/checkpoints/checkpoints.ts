import type { Agent } from '#core/agent/agent'
import type { SessionHeader } from '#core/session/events'
import type { Change, ChangedFile, FilesChanged } from './events.ts'
import type { FileDiff, Limits, ProjectUsage, Restoration, Restored } from './results.ts'

/** Where a session works. */
export const folderOf = ({ cwd, worktree }: SessionHeader): string => worktree?.cwd ?? cwd

/** Keeps the versions that `files/changed` and `files/checkpoint` name. `folder` is a session's. */
export interface Checkpoints {
  limits: Limits
  /** Starts a project's first scan, which reads every file, ahead of an agent that is about to work in it. */
  prepare(folder: string): void
  /** Resolves when what has happened in the folder so far is in the logs. */
  settled(folder: string): Promise<void>
  /** What the spans did, leaving out what others did between them where the two can be told apart. */
  diff(folder: string, file: ChangedFile): Promise<FileDiff>
  /** Lines added and removed, for each file. */
  count(folder: string, files: ChangedFile[]): Promise<Pick<FileDiff, 'added' | 'removed'>[]>
  /** Changes nothing. Files that are as they were already are left out. `hunk` is an index in the file's `diff`. */
  plan(agent: Agent, files: ChangedFile[], hunk?: number): Promise<Restoration[]>
  /** Logs and makes changes for the person. A file that is no longer at its `before` is left alone. */
  restore(agent: Agent, changes: Change[], about: Omit<FilesChanged, 'by' | 'changes'>): Promise<Restored>
  /**
   * Writes the project as it was after `length` events into a folder, without `.git` and ignored files. With no
   * checkpoint to start from it works back from the project as it is now, and is not `exact`.
   */
  writeOut(sessionId: string, length: number, target: string): Promise<{ exact: boolean; missing: string[] }>
  usage(): Promise<ProjectUsage[]>
  /** Applies the limits of age and size to every project. */
  cleanUp(): Promise<void>
  clear(folder: string): Promise<void>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    checkpoints: Checkpoints
  }
}
