import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { userMessage, type ToolCallBlock } from '#core/llm/messages'
import type { Projection } from '#core/session/events'

const SOURCE = 'repeat-guard'
const WARN_AT = 3
const CHANCES_AFTER_WARNING = 2

interface Repeats {
  /** The calls of the last reply. */
  calls: Map<string, ToolCallBlock & { onlyLooks?: boolean }>
  /** By call and error, since the last thing that could have changed the outcome. */
  failures: Map<string, { name: string; count: number; warnedAt?: number }>
}

const repeats: Projection<Repeats> = {
  init: () => ({ calls: new Map(), failures: new Map() }),
  apply(state, { type, data }) {
    const { calls, failures } = state
    if (type === 'assistant/message') {
      calls.clear()
      for (const block of data.message.content) if (block.type === 'tool-call') calls.set(block.id, { ...block })
    } else if (type === 'tool/call') {
      const call = calls.get(data.callId)
      if (call) call.onlyLooks = data.card === 'read' || data.card === 'search'
    } else if (type === 'tool/result') {
      const { callId, name, errorCode } = data.message
      const call = calls.get(callId)
      if (call && errorCode) {
        const key = `${errorCode} ${name} ${call.arguments}`
        failures.set(key, { ...failures.get(key), name, count: (failures.get(key)?.count ?? 0) + 1 })
      } else if (call && !call.onlyLooks) failures.clear()
    } else if (type === 'user/message' && data.message.source === SOURCE) {
      for (const failure of failures.values()) if (failure.count >= WARN_AT) failure.warnedAt ??= failure.count
    } else if (type === 'turn/start' || (type === 'user/message' && data.message.source === 'person')) failures.clear()
    return state
  },
}

/** Tells an agent that it is repeating a call that fails, and stops it if it goes on. */
export default definePlugin({
  apply(ctx) {
    ctx.on('agent/pre-step', ({ agent, messages }) => {
      if (messages.some(({ source }) => source === 'person')) return
      for (const { name, count, warnedAt } of agent.session.project(repeats).failures.values()) {
        const fact = `The same ${name} call has failed ${count} times`
        if (warnedAt && count >= warnedAt + CHANCES_AFTER_WARNING) {
          throw new BridleError(
            'REPEATED_FAILURE',
            `${fact}, so the agent was stopped. Tell it what to do differently.`,
          )
        }
        if (warnedAt || count < WARN_AT) continue
        const advice =
          'Read the error, and do something else or say what blocks you. If you repeat it, you will be stopped.'
        messages.push(userMessage(`${fact}. ${advice}`, { source: SOURCE, label: fact }))
      }
    })
  },
})
