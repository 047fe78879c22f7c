import type { ErrorInfo } from '#core/errors'
import type { Projection } from '#core/session/events'

/** What an agent is doing, and for how long it has worked. */
export interface Activity {
  /** `queued`: its turn is open and it has not yet had a step, as when it waits for a free slot. */
  phase: 'idle' | 'queued' | 'thinking' | 'retrying'
  /** The calls that are open, oldest first. */
  calls: readonly { callId: string; name: string; title: string }[]
  /** The length of its finished turns, and when the open one began. */
  workedMs: number
  since?: number
  /** Why its last turn failed. */
  error?: ErrorInfo
}

const IDLE: Activity = { phase: 'idle', calls: [], workedMs: 0 }

export const activity: Projection<Activity & { lastTime?: number }> = {
  init: () => IDLE,
  apply(state, { type, data, time }) {
    switch (type) {
      case 'session/forked':
        return IDLE
      case 'turn/start':
        return { phase: 'queued', calls: [], workedMs: state.workedMs, since: time, lastTime: time }
      case 'step/start':
      case 'assistant/message':
        return { ...state, phase: 'thinking', lastTime: time }
      case 'request/error':
        return { ...state, phase: 'retrying', lastTime: time }
      case 'tool/call':
        return { ...state, calls: [...state.calls, data], lastTime: time }
      case 'tool/result':
        return { ...state, calls: state.calls.filter(({ callId }) => callId !== data.message.callId) }
      case 'turn/end': {
        // A turn that a crash cut short is closed at the next launch, which may be days later.
        const end = data.outcome === 'interrupted' ? (state.lastTime ?? time) : time
        return { ...IDLE, workedMs: state.workedMs + end - (state.since ?? end), error: data.error }
      }
      default:
        return state
    }
  },
}
