import type { SessionSummary } from '#core/session/summary'
import type { Program } from './events.ts'

export const EXPORT_FORMATS = ['jsonl', 'html'] as const

export type ExportFormat = (typeof EXPORT_FORMATS)[number]

export interface ImportResult {
  session: SessionSummary
  program: Program
  /** What the person should know: lines that were left out, or a change of folder. */
  notes: string[]
}
