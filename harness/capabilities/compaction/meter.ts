import type { Message } from '#core/llm/messages'
import type { Projection } from '#core/session/events'
import { surface, type Surface } from '#core/session/surface'
import { sum, textTokens, tokensOf } from './tokens.ts'

const PART_LABELS = {
  system: 'System prompt',
  tools: 'Tool definitions',
  notes: 'Instructions and notes',
  summary: 'Summary',
  messages: 'Messages',
  results: 'Tool results',
}

type ContextPart = keyof typeof PART_LABELS

/** What fills the model's window. */
export interface Meter {
  surface: Surface
  /** Estimates, in tokens. */
  parts: Record<ContextPart, number>
  /** The provider's count over the estimate, at the last reply. */
  scale: number
}

export const SUMMARY_SOURCE = 'compaction'

const NO_MESSAGES = { notes: 0, summary: 0, messages: 0, results: 0 }

function partOf(message: Message): ContextPart {
  if (message.role !== 'user') return message.role === 'tool' ? 'results' : 'messages'
  return message.key ? 'notes' : message.source === SUMMARY_SOURCE ? 'summary' : 'messages'
}

const estimate = ({ parts }: Meter): number => sum(Object.values(parts))

/** The size of the next request. */
export const usedTokens = (state: Meter): number => Math.round(estimate(state) * state.scale)

export function breakdown({ parts, scale }: Meter): { part: ContextPart; label: string; tokens: number }[] {
  const present = (Object.keys(PART_LABELS) as ContextPart[]).filter((part) => parts[part] > 0)
  return present.map((part) => ({ part, label: PART_LABELS[part], tokens: Math.round(parts[part] * scale) }))
}

export const meter: Projection<Meter> = {
  init: (header) => ({ surface: surface.init(header), parts: { system: 0, tools: 0, ...NO_MESSAGES }, scale: 1 }),
  apply(state, event) {
    const { type, data } = event
    const count = (message: Message): void => void (state.parts[partOf(message)] += tokensOf(message))
    state.surface = surface.apply(state.surface, event)
    if (type === 'request/header') {
      state.parts.system = textTokens(data.system)
      state.parts.tools = textTokens(JSON.stringify(data.tools))
    } else if (type === 'surface/replace') {
      Object.assign(state.parts, NO_MESSAGES)
      state.surface.messages.forEach(count)
    } else if (type === 'assistant/message') {
      const { input = 0, cacheRead = 0, cacheWrite = 0 } = data.usage ?? {}
      const counted = input + cacheRead + cacheWrite
      // Bounded, because some servers count only what they had not cached, or what was left after truncating.
      if (counted > 0) state.scale = Math.min(4, Math.max(0.5, counted / estimate(state)))
      count(data.message)
    } else if (type === 'user/message' || (type === 'tool/result' && !data.parentId)) {
      count(data.message)
    }
    return state
  },
}
