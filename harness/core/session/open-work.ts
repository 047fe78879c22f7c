import { textBlocks } from '../llm/messages.ts'
import type { Projection, SessionEventMap, TurnEnd } from './events.ts'
import type { Session } from './session.ts'

/** What has begun in a log and not ended. */
interface OpenWork {
  turn: boolean
  step: boolean
  calls: Map<string, { name: string; started: boolean; parentId?: string }>
}

export const openWork: Projection<OpenWork> = {
  init: () => ({ turn: false, step: false, calls: new Map() }),
  apply(state, { type, data }) {
    if (type === 'turn/start' || type === 'turn/end') state.turn = type === 'turn/start'
    else if (type === 'step/start' || type === 'step/end') state.step = type === 'step/start'
    else if (type === 'tool/call')
      state.calls.set(data.callId, { name: data.name, started: false, parentId: data.parentId })
    else if (type === 'tool/start') state.calls.get(data.callId)!.started = true
    else if (type === 'tool/result') state.calls.delete(data.message.callId)
    else if (type === 'assistant/message') {
      for (const block of data.message.content) {
        if (block.type === 'tool-call') state.calls.set(block.id, { name: block.name, started: false })
      }
    }
    return state
  },
}

const NOT_STARTED = [
  'TOOL_NOT_STARTED',
  'This call was not started: the turn ended first. It changed nothing.',
] as const
const OUTCOME_UNKNOWN = [
  'TOOL_OUTCOME_UNKNOWN',
  'This call was interrupted while it ran, and its outcome is unknown. Check what it did before you repeat it.',
] as const

type Closing = {
  [Type in 'tool/result' | 'step/end' | 'turn/end']: { type: Type; data: SessionEventMap[Type] }
}['tool/result' | 'step/end' | 'turn/end']

/** The events that end what is open. A background job's call outlives the turn, unless `nested` ends it too. */
export function closingEvents({ turn, step, calls }: OpenWork, end: TurnEnd, nested: boolean): Closing[] {
  const events: Closing[] = []
  for (const [callId, { name, started, parentId }] of calls) {
    if (parentId && !nested) continue
    const [errorCode, text] = started ? OUTCOME_UNKNOWN : NOT_STARTED
    const message = { role: 'tool', callId, name, content: textBlocks(text), errorCode } as const
    events.push({ type: 'tool/result', data: { message, parentId } })
  }
  if (step) events.push({ type: 'step/end', data: {} })
  if (turn) events.push({ type: 'turn/end', data: end })
  return events
}

/** Ends an open turn so that the history is valid: every call gets a result, and none is run. */
export function endTurn(session: Session, end: TurnEnd): void {
  const nested = end.outcome === 'interrupted' || end.outcome === 'forked'
  for (const { type, data } of closingEvents(session.project(openWork), end, nested)) session.append(type, data)
}
