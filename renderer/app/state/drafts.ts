import { useEffect } from 'react'
import { create } from 'zustand'
import { call } from '../connection.ts'
import { saveViewState } from './persisted.ts'
import { useTabs, type Tab } from './tabs.ts'

/** The feature that attaches files adds its own fields by declaration merging. */
export interface DraftAttachment {
  name: string
}

export interface Draft {
  text: string
  attachments: DraftAttachment[]
}

export const EMPTY_DRAFT: Draft = { text: '', attachments: [] }

/** Attachments have a key of their own, so that they are not saved again with each keystroke. */
const FILES = ':files'

const useDrafts = create<Record<string, Draft>>(() => ({}))

type Owner = Pick<Tab, 'id' | 'sessionId'>

/** A session's draft outlives its tab. Deleting a session erases every key that holds its id. */
const keyOf = (tab: Owner): string => `draft:${tab.sessionId ?? tab.id}`

export function isBlank({ text, attachments }: Draft): boolean {
  return text.trim() === '' && attachments.length === 0
}

export function draftOf(tab: Owner): Draft {
  return useDrafts.getState()[keyOf(tab)] ?? EMPTY_DRAFT
}

async function load(key: string): Promise<void> {
  const get = (part: string): Promise<unknown> => call('viewState.get', { key: key + part }).catch(() => undefined)
  const [text, attachments] = await Promise.all([get(''), get(FILES)])
  const saved = { text: text ?? '', attachments: attachments ?? [] } as Draft
  if (text ?? attachments) useDrafts.setState((drafts) => ({ [key]: drafts[key] ?? saved }))
}

export function useDraft(tab: Owner): Draft {
  const key = keyOf(tab)
  useEffect(() => {
    if (!useDrafts.getState()[key]) void load(key)
  }, [key])
  return useDrafts((drafts) => drafts[key] ?? EMPTY_DRAFT)
}

export function updateDraft(tab: Owner, changes: Partial<Draft>): void {
  const { attachments } = changes
  if (attachments && attachments.length + draftOf(tab).attachments.length > 0)
    saveViewState(keyOf(tab) + FILES, attachments.length > 0 ? attachments : undefined)
  useDrafts.setState({ [keyOf(tab)]: { ...draftOf(tab), ...changes } })
  if (changes.text !== undefined) saveViewState(keyOf(tab), changes.text || undefined)
}

/** Nothing leads back to the draft of a closed tab that had no session. */
export function dropOrphanedDrafts(): void {
  useTabs.subscribe(({ tabs }, before) => {
    for (const tab of before.tabs) {
      if (!tab.sessionId && !tabs.some(({ id }) => id === tab.id)) updateDraft(tab, EMPTY_DRAFT)
    }
  })
}
