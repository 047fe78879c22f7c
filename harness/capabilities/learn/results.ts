import type { SessionSummary } from '#core/session/summary'

export const PATTERNS = ['failure', 'sequence', 'reads', 'approval', 'correction', 'unused'] as const
/** What was found in the logs. */
export type Pattern = (typeof PATTERNS)[number]

/** What can be learned, each with its name and its file, where `*` is the item's id. */
export const KINDS = {
  note: { label: 'Note', file: '.bridle/notes/*.md' },
  skill: { label: 'Skill', file: '.bridle/skills/*/SKILL.md' },
  program: { label: 'Program', file: '.bridle/programs/*.js' },
  rule: { label: 'Approval rule', file: '.bridle/rules/*.yml' },
  'tool-off': { label: 'Tool to switch off', file: '.bridle/tools-off/*.yml' },
} as const
export type Kind = keyof typeof KINDS

/** The file of a proposal, or of an accepted item. */
export interface Item {
  id: string
  kind: Kind
  pattern: Pattern
  title: string
  /** Relative to the project. */
  file: string
  text: string
}

export interface Proposal extends Item {
  evidence: {
    times: number
    sessions: number
    /** Of how many. */
    among: number
    steps: number
    tokens: number
    /** The latest few places. */
    links: { session: SessionSummary; seq: number }[]
  }
}

export interface Period {
  sessions: number
  /** The sessions in which the failure or the work happened, and how often it did. */
  affected: number
  times: number
}

export interface Accepted extends Item {
  acceptedAt: number
  before: Period
  since: Period
  verdict: 'too-early' | 'rarer' | 'retire'
}

export interface Day {
  /** US dollars. */
  cost: number
  /** Input tokens, and those of them that were read from the cache. */
  input: number
  cached: number
}

export interface Charts {
  /** By local date, as in `2030-01-31`. */
  days: Record<string, Day>
  tools: Record<string, { calls: number; failures: number; ms: number }>
  waits: { model: number; person: number }
}

export interface Insights {
  sessions: number
  proposals: Proposal[]
  dismissed: Proposal[]
  accepted: Accepted[]
  /** Why a learned file has no effect. */
  problems: string[]
  charts: Charts
}
