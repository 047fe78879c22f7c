import { SUMMARY_SOURCE } from '#capabilities/compaction/meter'
import {
  textOf,
  userMessage,
  type ContentBlock,
  type ModelRef,
  type ReplyBlock,
  type ToolCallBlock,
  type Usage,
} from '#core/llm/messages'
import type { TurnEnd } from '#core/session/events'
import { cardOf, resultOf, type Outcome } from './cards.ts'
import { MAX_BLOCKS, type Draft } from './event-schemas.ts'
import { damaged, type LogBuilder } from './log-builder.ts'

/** When a row was written, and what later rows call it. */
export interface Stamp {
  time?: number
  key?: string
}

interface Reply {
  /** Rows with the same id are parts of one reply. */
  id?: string
  content: ReplyBlock[]
  model: ModelRef
  usage?: Usage
  cutOff?: boolean
}

interface Step extends Reply {
  time?: number
  unanswered: Map<string, ToolCallBlock>
  /** Results and subagents, in the order that they came, and then notes. */
  work: [Draft, Stamp][]
  notes: [Draft, Stamp][]
  keys: string[]
}

/**
 * Turns another agent's messages into turns and steps. It holds one step back, because those agents write a reply in
 * parts, between which the results of its first calls may already arrive.
 */
export class Conversation {
  readonly log: LogBuilder
  /** The seq of each keyed row on the surface or, if it is not there, of what follows it. */
  readonly #seqs = new Map<string, number>()
  #step?: Step
  #answered = false

  constructor(log: LogBuilder) {
    this.log = log
  }

  /** The calls that wait for a result. */
  get openCalls(): ToolCallBlock[] {
    return [...(this.#step?.unanswered.values() ?? [])]
  }

  /** What the person, or a parent agent, said. */
  async prompt(content: ContentBlock[], stamp: Stamp): Promise<void> {
    await this.#settle()
    if (this.log.summary.status !== 'running') await this.log.add('turn/start', {}, stamp.time)
    const origin = this.log.summary.parentId && { source: 'parent', label: 'Message from the parent agent' }
    await this.#add({ type: 'user/message', data: { message: userMessage(content, origin || {}) } }, stamp)
  }

  /** What the program itself told the model. */
  async note(content: ContentBlock[], label: string, stamp: Stamp): Promise<void> {
    const draft: Draft = { type: 'user/message', data: { message: userMessage(content, { source: 'import', label }) } }
    if (this.#step?.unanswered.size) return void this.#step.notes.push([draft, stamp])
    await this.#settle()
    await this.#add(draft, stamp)
  }

  async reply(part: Reply, { time, key }: Stamp): Promise<void> {
    const held = this.#step
    const continues = part.id === undefined ? held?.unanswered.size || !held?.work.length : part.id === held?.id
    if (!continues || (held?.content.length ?? 0) + part.content.length > MAX_BLOCKS) await this.#flush()
    if (part.content.length > MAX_BLOCKS) throw damaged('It has too many blocks.')
    const step: Step = (this.#step ??= { ...part, content: [], unanswered: new Map(), work: [], notes: [], keys: [] })
    step.content.push(...part.content)
    step.usage = part.usage ?? step.usage
    step.cutOff = part.cutOff
    if (step.work.length === 0) step.time = time
    if (key) step.keys.push(key)
    for (const block of part.content) if (block.type === 'tool-call') step.unanswered.set(block.id, block)
  }

  /** For a log that gives a reply's usage after the reply. */
  charge(usage: Usage): void {
    if (this.#step) this.#step.usage ??= usage
  }

  result(callId: string, outcome: Outcome, stamp: Stamp): void {
    const call = this.#step?.unanswered.get(callId)
    if (!call) throw damaged('Its call is missing.')
    this.#step!.unanswered.delete(callId)
    this.#step!.work.push([{ type: 'tool/result', data: resultOf(call, outcome) }, stamp])
  }

  /** Links a subagent, whose log has been read, to the call that started it. */
  async child(child: LogBuilder, callId?: string): Promise<void> {
    const { id, summary } = child
    const call = this.#step?.unanswered.get(callId!)
    const name = (call && cardOf(call).title.split('\n')[0]!.slice(0, 40)) || summary.title || 'Subagent'
    await child.add('session/titled', { title: name })
    const outcome =
      summary.status === 'completed' || summary.status === 'failed' || summary.status === 'cancelled'
        ? summary.status
        : 'interrupted'
    const drafts: Draft[] = [
      { type: 'subagent/started', data: { id, name, continuable: false, callId } },
      { type: 'subagent/settled', data: { id, outcome } },
    ]
    for (const draft of drafts) {
      if (this.#step) this.#step.work.push([draft, {}])
      else await this.#add(draft, {})
    }
  }

  /** Notes the place of a row that is no message. */
  async mark(key: string): Promise<void> {
    if (!this.#step?.unanswered.size) await this.#flush()
    this.#seqs.set(key, this.log.length)
  }

  /** Puts a summary in place of the rows from `from` to `to`, or of all before `keep`, or of all. */
  async summarise(
    content: ContentBlock[],
    range: { from?: string; to?: string; keep?: string },
    { time, key }: Stamp,
  ): Promise<void> {
    await this.#settle()
    const { seqs, messages } = this.log.surface
    const kept = this.#seqs.get(range.keep!) ?? Infinity
    let end = seqs.findLastIndex((seq) => seq < kept)
    while (messages[end + 1]?.role === 'tool') end--
    const [from, to] = [this.#seqs.get(range.from!) ?? seqs[0], this.#seqs.get(range.to!) ?? seqs[end]]
    const message = userMessage(content, { source: SUMMARY_SOURCE, label: 'Summary' })
    if (from === undefined || to === undefined)
      return this.#add({ type: 'user/message', data: { message } }, { time, key })
    await this.log.add('surface/replace', { reason: 'import', edits: [{ from, to, message }] }, time)
    await this.log.add('command/output', { name: 'compact', output: textOf(content.slice(0, 1)) })
    if (key) this.#seqs.set(key, from)
  }

  /** Gives an earlier result or message new content. */
  async rewrite(target: string, content: ContentBlock[], { time, key }: Stamp): Promise<void> {
    await this.#flush()
    const { seqs, messages } = this.log.surface
    const from = this.#seqs.get(target) ?? -1
    const old = messages[seqs.indexOf(from)]
    if (!old) return
    await this.log.add(
      'surface/replace',
      { reason: 'import', edits: [{ from, to: from, message: { ...old, content } }] },
      time,
    )
    if (key) this.#seqs.set(key, from)
  }

  /** With no `end`, the turn is complete if the model had the last word. */
  async endTurn(end?: TurnEnd, time?: number): Promise<void> {
    await this.#flush()
    await this.log.add('turn/end', end ?? { outcome: this.#answered ? 'completed' : 'interrupted' }, time)
    this.#answered = false
  }

  /** Logs the held step and, if the model had the last word, ends the turn. */
  async #settle(): Promise<void> {
    await this.#flush()
    if (this.#answered) await this.endTurn()
  }

  async #flush(): Promise<void> {
    const step = this.#step
    if (!step) return
    this.#step = undefined
    const { content, model, usage, time } = step
    const calls = content.filter((block) => block.type === 'tool-call')
    const finish = step.cutOff ? 'length' : calls.length > 0 ? 'tool-calls' : 'stop'
    await this.log.add('step/start', {})
    const seq = await this.log.add(
      'assistant/message',
      { message: { role: 'assistant', content, model }, finish, usage, runs: [] },
      time,
    )
    for (const key of step.keys) this.#seqs.set(key, seq ?? this.log.length)
    for (const call of new Map(calls.map((each) => [each.id, each])).values()) {
      await this.log.add('tool/call', { callId: call.id, name: call.name, ...cardOf(call) })
      await this.log.add('tool/start', { callId: call.id })
    }
    for (const [draft, stamp] of step.work) await this.#add(draft, stamp)
    await this.log.add('step/end', {})
    for (const [draft, stamp] of step.notes) await this.#add(draft, stamp)
    this.#answered = calls.length === 0
  }

  async #add({ type, data }: Draft, { time, key }: Stamp): Promise<void> {
    const seq = await this.log.add(type, data, time)
    if (key) this.#seqs.set(key, seq ?? this.log.length)
  }
}
