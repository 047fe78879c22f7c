import type { UserMessage } from '#core/llm/messages'
import type { SessionEvent } from '#core/session/events'

/** The events of the step that `seq` is in. From between two steps it is the next, or else the last. */
export function stepAround(events: readonly SessionEvent[], seq: number): SessionEvent[] {
  const seek = (from: number, by: number, stop?: string): number | undefined => {
    for (let at = from; events[at]; at += by) {
      if (events[at]!.type === 'step/start') return at
      if (events[at]!.type === stop && at !== seq) break
    }
    return undefined
  }
  const start = seek(seq, -1, 'step/end') ?? seek(seq, 1) ?? seek(seq, -1)
  if (start === undefined) return []
  let end = start
  while (events[end + 1] && events[end]!.type !== 'step/end') end++
  return events.slice(start, end + 1)
}

/** The message that a fork from this step offers to edit. */
export function editableMessage(step: readonly SessionEvent[]): UserMessage | undefined {
  const messages = step.flatMap(({ type, data }) => (type === 'user/message' ? data.message : []))
  return messages.findLast(({ source }) => source === 'person' || source === 'parent')
}
