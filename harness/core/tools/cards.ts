export type CardKind = 'terminal' | 'diff' | 'read' | 'search' | 'web' | 'generic'

/** One hunk of a unified diff; each line starts with a space, `+` or `-`. */
export interface DiffHunk {
  oldStart: number
  newStart: number
  lines: string[]
}

export interface SearchHit {
  path: string
  line?: number
  text?: string
}

/** What a card shows beyond the text of the result, which is logged once, in the message. */
export type CardView =
  | { card: 'terminal'; exitCode: number | null }
  | { card: 'diff'; path: string; created: boolean; added: number; removed: number; hunks: DiffHunk[] }
  | { card: 'read'; path: string; firstLine: number; lastLine: number }
  | { card: 'search'; hits: SearchHit[]; truncated: boolean }
  | { card: 'web'; url: string }
