import { textOf, type ModelRef } from '../llm/messages.ts'
import type { Projection, SessionEvent, SessionHeader, TurnEnd } from './events.ts'

/** What lists show of a session. Stores keep it beside the log, so that listing reads no events. */
export interface SessionSummary extends SessionHeader {
  title: string
  updatedAt: number
  status: 'new' | 'running' | TurnEnd['outcome']
  archived: boolean
  model?: ModelRef
  /** How many events the log has. */
  length: number
  tokens: number
  /** US dollars. */
  cost: number
}

const TITLE_LENGTH = 80

/** These leave a session where it is in a list by time. */
const HOUSEKEEPING = new Set(['session/titled', 'session/archived', 'session/moved', 'usage/aside'])

function changes(state: SessionSummary, event: SessionEvent): Partial<SessionSummary> | undefined {
  switch (event.type) {
    case 'user/message': {
      const { source, content } = event.data.message
      if (state.title || source !== 'person') return undefined
      return { title: textOf(content).trim().slice(0, TITLE_LENGTH).split('\n')[0]!.trim().toWellFormed() }
    }
    case 'assistant/message':
    case 'request/error':
    case 'usage/aside': {
      const { input = 0, cacheRead = 0, cacheWrite = 0, output = 0, cost = 0 } = event.data.usage ?? {}
      return { tokens: state.tokens + input + cacheRead + cacheWrite + output, cost: state.cost + cost }
    }
    case 'session/titled':
    case 'session/archived':
    case 'model/selected':
      return event.data
    case 'session/forked':
      return { tokens: 0, cost: 0, archived: false, status: 'new' }
    case 'turn/start':
      return { status: 'running' }
    case 'turn/end':
      return { status: event.data.outcome }
    default:
      return undefined
  }
}

export const summary: Projection<SessionSummary> = {
  init: (header) => ({
    ...header,
    title: '',
    updatedAt: header.createdAt,
    status: 'new',
    archived: false,
    length: 0,
    tokens: 0,
    cost: 0,
  }),
  apply(state, event) {
    const updatedAt = HOUSEKEEPING.has(event.type) ? state.updatedAt : event.time
    return { ...state, ...changes(state, event), updatedAt, length: event.seq + 1 }
  },
  copy: (state) => state,
}
