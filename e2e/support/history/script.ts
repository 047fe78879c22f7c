import type { Context } from '#core/kernel/plugin'
import { textBlocks, userMessage } from '#core/llm/messages'
import type { SessionEvent } from '#core/session/events'
import { summary } from '#core/session/summary'

const CARDS: Record<string, string> = { bash: 'terminal', read: 'read', edit: 'diff', grep: 'search', glob: 'search' }
const MODEL = { provider: 'deepseek', id: 'deepseek-flash' }

interface Outcome {
  output?: string
  fails?: boolean
  ms?: number
  /** The person's answer to a request for the network. */
  allowed?: boolean
}

/** Writes the log of a session that never ran. */
export class SessionScript {
  readonly events: SessionEvent[] = []
  #time: number
  #context = 3000
  #cached = 0

  constructor(time = Date.now() - 3_600_000, tools: string[] = []) {
    this.#time = time
    const schemas = tools.map((name) => ({ name, description: 'Does its job. '.repeat(40), parameters: {} }))
    this.#add('request/header', { model: MODEL, system: 'You are a coding agent.', tools: schemas })
  }

  /** Ends the turn, if one is open, and starts another. */
  say(text: string) {
    if (this.events.length > 1) this.#endTurn()
    this.#add('turn/start', {}, 20_000)
    this.#add('user/message', { message: userMessage(text) })
    return this
  }

  call(name: string, input: Record<string, unknown>, { output = 'ok', fails, ms = 30, allowed }: Outcome = {}) {
    const callId = `call_${this.events.length}`
    const title = input.command ?? input.pattern ?? input.path ?? name
    this.#reply([{ type: 'tool-call', id: callId, name, arguments: JSON.stringify(input) }])
    this.#add('tool/call', { callId, name, card: CARDS[name] ?? 'generic', title })
    if (allowed !== undefined) {
      this.#add('person/asked', { id: callId, kind: 'approval' })
      this.#add('person/settled', { id: callId }, 25_000)
      const needs = [{ kind: 'network', reason: 'It fetches.' }]
      this.#add('approval/decided', { callId, needs, allowed, by: 'person', scope: 'once' })
    }
    const failure = name === 'bash' ? 'EXIT_NONZERO' : 'TOOL_FAILED'
    const errorCode = allowed === false ? 'DENIED' : fails ? failure : undefined
    this.#add('tool/start', { callId })
    this.#add('tool/result', { message: { role: 'tool', callId, name, content: textBlocks(output), errorCode } }, ms)
    this.#add('step/end', {})
    this.#context += output.length / 4
    return this
  }

  run(command: string, outcome: Outcome = {}) {
    const request = outcome.allowed !== undefined && { request: { network: true, reason: 'It fetches.' } }
    return this.call('bash', { command, ...request }, { ms: 4000, ...outcome })
  }

  store({ store }: Context, cwd: string, parentId?: string) {
    this.#endTurn()
    const header = { id: crypto.randomUUID(), cwd, preset: 'standard', createdAt: this.events[0]!.time, parentId }
    store.create(header, this.events, this.events.reduce(summary.apply, summary.init(header)))
    store.release(header.id)
    return header.id
  }

  #endTurn() {
    this.#reply(textBlocks('Done.'))
    this.#add('step/end', {})
    this.#add('turn/end', { outcome: 'completed' })
  }

  #reply(content: object[]) {
    const [input, cacheRead] = [Math.round((this.#context += 120) - this.#cached), this.#cached]
    const usage = { input, cacheRead, cacheWrite: 0, output: 120, cost: (input + cacheRead / 10 + 500) / 1e6 }
    const message = { role: 'assistant', content, model: MODEL }
    this.#cached += input
    this.#add('step/start', {})
    this.#add('assistant/message', { message, finish: 'stop', usage, runs: [] }, 3500)
  }

  #add(type: string, data: object, ms = 1) {
    this.events.push({ seq: this.events.length, time: (this.#time += ms), type, data } as SessionEvent)
  }
}
