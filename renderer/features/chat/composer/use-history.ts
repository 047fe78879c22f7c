import { useRef, type KeyboardEvent } from 'react'
import { call } from '../../../app/connection.ts'
import { draftOf, updateDraft } from '../../../app/state/drafts.ts'
import type { Tab } from '../../../app/state/tabs.ts'
import { attempt } from '../../../ui/toast.tsx'

/**
 * The arrow keys step through sent messages. They do so only from an empty box or from a message that is as it was
 * recalled, so nothing typed is ever replaced. The handler says whether it used the key.
 */
export function useHistory(tab: Tab): (event: KeyboardEvent<HTMLTextAreaElement>) => boolean {
  const shown = useRef({ texts: [''], index: 0 })

  async function go(from: string, step: number): Promise<void> {
    if (from === '') shown.current = { texts: ['', ...(await call('prompts.list', { id: tab.sessionId }))], index: 0 }
    const text = shown.current.texts[shown.current.index + step]
    if (text === undefined || draftOf(tab).text !== from) return
    shown.current.index += step
    updateDraft(tab, { text })
  }

  return ({ key, shiftKey, altKey, ctrlKey, metaKey, currentTarget: { value, selectionStart } }) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[key]
    const isUntouched =
      value === '' || (value === shown.current.texts[shown.current.index] && selectionStart === value.length)
    if (!step || !isUntouched || shiftKey || altKey || ctrlKey || metaKey) return false
    attempt(go(value, step))
    return true
  }
}
