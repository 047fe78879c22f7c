import type { UserMessage } from '../llm/messages.ts'
import type { Delivery, Projection } from '../session/events.ts'

export interface InboxItem {
  delivery: Delivery
  message: UserMessage
}

/** Messages that were sent and have not reached the model. They are in the log, so a crash loses none. */
export const inbox: Projection<readonly InboxItem[]> = {
  init: () => [],
  apply(items, { type, data }) {
    if (type === 'inbox/queued') return [...items, data]
    if (type === 'session/forked') return []
    const id = type === 'inbox/dropped' ? data.id : type === 'user/message' ? data.message.id : undefined
    return id && items.length > 0 ? items.filter(({ message }) => message.id !== id) : items
  },
}

/** What the next step delivers: all steering and injected messages and, to open a turn, the oldest follow-up. */
export function dueMessages(items: readonly InboxItem[], opensTurn: boolean): UserMessage[] {
  const followup = opensTurn ? items.find(({ delivery }) => delivery === 'followup') : undefined
  return items.filter((item) => item.delivery !== 'followup' || item === followup).map(({ message }) => message)
}
