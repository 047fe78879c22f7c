import type {} from '#capabilities/person/requests'
import type { ErrorInfo } from '#core/errors'
import { textOf } from '#core/llm/messages'
import type { Projection } from '#core/session/events'

/** What an agent is doing, and for how long it has worked. */
export interface Activity {
  /** `queued`: its turn is open and it has not yet had a step, as when it waits for a free slot. */
  phase: 'idle' | 'queued' | 'thinking' | 'retrying'
  /** The calls that are open, oldest first. */
  calls: readonly { callId: string; name: string; title: string }[]
  /** Its requests that the person has yet to answer. */
  asking: readonly { id: string; kind: string }[]
  /** The length of its finished turns, and when the open one took its first step. */
  workedMs: number
  since?: number
  /** The start of its last reply. */
  said?: string
  /** Why its last turn failed. */
  error?: ErrorInfo
}

const IDLE: Activity = { phase: 'idle', calls: [], asking: [], workedMs: 0 }

export const activity: Projection<Activity & { lastTime?: number }> = {
  init: () => IDLE,
  apply(state, { type, data, time }) {
    switch (type) {
      case 'session/forked':
        return IDLE
      case 'turn/start':
        return { ...state, phase: 'queued', error: undefined, said: undefined }
      case 'step/start':
        return { ...state, phase: 'thinking', since: state.since ?? time, lastTime: time }
      case 'assistant/message':
        return { ...state, phase: 'thinking', said: textOf(data.message.content).trim().slice(0, 200), lastTime: time }
      case 'request/error':
        return { ...state, phase: 'retrying', lastTime: time }
      case 'tool/call':
        return { ...state, calls: [...state.calls, data], lastTime: time }
      case 'tool/result':
        return { ...state, calls: state.calls.filter(({ callId }) => callId !== data.message.callId) }
      case 'person/asked':
        return { ...state, asking: [...state.asking, data] }
      case 'person/settled':
        return { ...state, asking: state.asking.filter(({ id }) => id !== data.id) }
      case 'turn/end': {
        // A turn that a crash cut short is closed at the next launch, which may be days later.
        const end = data.outcome === 'interrupted' ? (state.lastTime ?? time) : time
        return { ...IDLE, workedMs: state.workedMs + end - (state.since ?? end), error: data.error, said: state.said }
      }
      default:
        return state
    }
  },
  copy: (state) => state,
}
