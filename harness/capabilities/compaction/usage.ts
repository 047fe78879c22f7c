import type { Usage } from '#core/llm/messages'
import type { Projection } from '#core/session/events'

/** What was spent, summaries and titles included. */
export interface Spending {
  session: Usage
  /** Each turn, by the seq of its `turn/end`. */
  turns: Map<number, Usage>
  /** The running turn, or else the last. */
  turn: Usage
  running: boolean
}

const NOTHING: Usage = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 }

const add = (a: Usage, b: Usage): Usage => ({
  input: a.input + b.input,
  cacheRead: a.cacheRead + b.cacheRead,
  cacheWrite: a.cacheWrite + b.cacheWrite,
  output: a.output + b.output,
  cost: b.cost === undefined ? a.cost : (a.cost ?? 0) + b.cost,
})

export const inputTokens = ({ input, cacheRead, cacheWrite }: Usage): number => input + cacheRead + cacheWrite

/** The share of input that came from the provider's cache, in percent. */
export const cacheHitRate = (usage: Usage): number => Math.round((100 * usage.cacheRead) / (inputTokens(usage) || 1))

export const spending: Projection<Spending> = {
  init: () => ({ session: NOTHING, turns: new Map(), turn: NOTHING, running: false }),
  apply(state, { seq, type, data }) {
    if (type === 'turn/start' || type === 'turn/end') state.running = type === 'turn/start'
    if (type === 'session/forked') state.session = NOTHING
    else if (type === 'turn/start') state.turn = NOTHING
    else if (type === 'turn/end') state.turns.set(seq, state.turn)
    else if ((type === 'assistant/message' || type === 'request/error' || type === 'usage/aside') && data.usage) {
      state.session = add(state.session, data.usage)
      if (state.running) state.turn = add(state.turn, data.usage)
    }
    return state
  },
  copy: (state) => ({ ...state, turns: new Map(state.turns) }),
}
