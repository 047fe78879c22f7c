import { persisted } from './persisted.ts'
import type { Tab } from './tabs.ts'

/** The feature that attaches files adds its own fields by declaration merging. */
export interface DraftAttachment {
  name: string
}

export interface Draft {
  text: string
  attachments: DraftAttachment[]
}

export const EMPTY_DRAFT: Draft = { text: '', attachments: [] }

const useDrafts = persisted<{ drafts: Record<string, Draft> }>('drafts', { drafts: {} })

type Owner = Pick<Tab, 'id' | 'sessionId'>

/** A session's draft outlives its tab. */
const keyOf = (tab: Owner): string => tab.sessionId ?? tab.id

export function isBlank({ text, attachments }: Draft): boolean {
  return text.trim() === '' && attachments.length === 0
}

export function draftOf(tab: Owner): Draft {
  return useDrafts.getState().drafts[keyOf(tab)] ?? EMPTY_DRAFT
}

export function useDraft(tab: Owner): Draft {
  return useDrafts(({ drafts }) => drafts[keyOf(tab)] ?? EMPTY_DRAFT)
}

export function updateDraft(tab: Owner, changes: Partial<Draft>): void {
  const draft = { ...draftOf(tab), ...changes }
  const { [keyOf(tab)]: _old, ...others } = useDrafts.getState().drafts
  const isEmpty = draft.text === '' && draft.attachments.length === 0
  useDrafts.setState({ drafts: isEmpty ? others : { ...others, [keyOf(tab)]: draft } })
}
