import { textBlocks } from '../llm/messages.ts'
import type { Projection, TurnEnd } from './events.ts'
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

/** Ends an open turn so that the history is valid: every call gets a result, and none is run. */
export function endTurn(session: Session, end: TurnEnd): void {
  const { turn, step, calls } = session.project(openWork)
  for (const [callId, { name, started, parentId }] of Array.from(calls)) {
    // A background job's call outlives the turn, and logs its own result.
    if (parentId && end.outcome !== 'interrupted' && end.outcome !== 'forked') continue
    const [errorCode, text] = started ? OUTCOME_UNKNOWN : NOT_STARTED
    session.append('tool/result', {
      message: { role: 'tool', callId, name, content: textBlocks(text), errorCode },
      parentId,
    })
  }
  if (step) session.append('step/end', {})
  if (turn) session.append('turn/end', end)
}
