import type { Learned } from './files.ts'
import type { Insights } from './results.ts'

/** Finds what a project's sessions repeat, and keeps what the person accepts. It works only when it is asked. */
export interface Learner {
  /** Reads the sessions that have changed since it was last asked. */
  insights(project: string): Promise<Insights>
  /** Writes the file of a proposal, or writes that of an accepted item again. */
  accept(project: string, id: string, text: string): Promise<void>
  dismiss(project: string, id: string): Promise<void>
  /** Takes a dismissal back. */
  restore(project: string, id: string): Promise<void>
  /** Deletes an accepted item, which then counts as dismissed. */
  remove(project: string, id: string): Promise<void>
  /** The default model's wording of a note or a skill. Nothing is kept. */
  polish(text: string): Promise<string>
}

export interface Learn {
  learner(): Promise<Learner>
  /** What is in effect. The files are read again at the start of each turn. */
  learned(project: string): Learned
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    learn: Learn
  }
}
