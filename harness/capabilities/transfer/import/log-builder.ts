import { BridleError } from '#core/errors'
import { userMessage, type Message, type ReplyBlock } from '#core/llm/messages'
import type { SessionEvent, SessionEventMap, SessionHeader, SurfaceEdit } from '#core/session/events'
import { closingEvents, openWork } from '#core/session/open-work'
import type { SessionStore } from '#core/session/store'
import { summary, type SessionSummary } from '#core/session/summary'
import { surface, type Surface } from '#core/session/surface'
import { finalize } from '#core/tools/pipeline'
import { assertWithin } from '../limits.ts'
import type { Cargo } from './cargo.ts'
import { checkEvent, type Draft } from './event-schemas.ts'

/** What the strictest provider takes. */
const CALL_ID = /^[\w-]{1,40}$/
const toolName = (name: string): string => name.replaceAll(/[^\w-]/g, '_').slice(0, 64) || 'unnamed'

const NO_OPENING = 'The start of this conversation is not in the log.'

export const damaged = (why: string): BridleError => new BridleError('DAMAGED', why)

const isBlank = (block: Message['content'][number]): boolean => block.type === 'text' && !block.text.trim()

/** A message without its text, which is enough to follow the surface. */
function outline<T extends Message>(message: T): T {
  const calls = message.content.flatMap((block) => (block.type === 'tool-call' ? { ...block, arguments: '' } : []))
  return { ...message, content: calls }
}

/**
 * Writes one imported session. Whatever it is given, in whatever order, the log that it stores is one that Bridle
 * could have written: each call has one result and an id of its own, and all that begins ends.
 */
export class LogBuilder {
  readonly id: string
  summary: SessionSummary
  surface: Surface
  length = 0
  readonly #store: SessionStore
  readonly #cargo: Cargo
  readonly #open: ReturnType<typeof openWork.init>
  /** From the file's ids to those in the log. */
  readonly #callIds = new Map<string, string>()
  readonly #usedIds = new Set<string>()
  /** The events that would end each job, subagent and compaction that is still running. */
  readonly #endings = new Map<string, Draft>()
  #pending: SessionEvent[] = []
  #time: number
  #editCost = 0

  constructor(header: SessionHeader, store: SessionStore, cargo: Cargo) {
    this.id = header.id
    this.#store = store
    this.#cargo = cargo
    this.#time = header.createdAt
    this.#open = openWork.init(header)
    this.surface = surface.init(header)
    this.summary = summary.init(header)
    store.create(header, [], this.summary)
  }

  /** Returns the event's seq, or nothing if it adds nothing. Throws if it is damaged. */
  async add(type: string, data: unknown, time = 0): Promise<number | undefined> {
    const checked = checkEvent(type, data)
    const draft = await this.#fit(checked)
    if (time > this.#time) this.#time = Math.max(this.#time, Math.min(Math.round(time), Date.now()))
    return draft && this.#push(draft)
  }

  /** Ends what the file left open. */
  finish(origin: SessionEventMap['session/imported']): void {
    this.#close('all')
    for (const ending of this.#endings.values()) this.#push(ending)
    this.#time = Date.now()
    this.#push({ type: 'session/imported', data: origin })
    this.commit()
  }

  commit(): void {
    if (this.#pending.length > 0) this.#store.append(this.id, this.#pending, this.summary)
    this.#pending = []
  }

  /** Closes what must end before the event, and returns the event as it can be logged. */
  async #fit({ type, data }: Draft): Promise<Draft | undefined> {
    switch (type) {
      case 'turn/start':
        this.#close('turn')
        break
      case 'turn/end':
        this.#close('step')
        if (!this.#open.turn) return undefined
        break
      case 'step/start':
        this.#close('step')
        if (!this.#open.turn) this.#push({ type: 'turn/start', data: {} })
        break
      case 'step/end':
        this.#close('calls')
        if (!this.#open.step) return undefined
        break
      case 'user/message':
        data.message.content = (await this.#cargo.resolve(this.id, data.message.content)).filter(
          (block) => !isBlank(block),
        )
        if (data.message.content.length === 0) return undefined
        data.message.id = this.#claim(data.message.id)
        this.#close('calls')
        break
      case 'assistant/message':
        return this.#fitReply(data)
      case 'request/error':
        data.runs = data.runs.filter(({ block }) => block < data.partial.length)
        break
      case 'tool/call':
        if (data.parentId) {
          data.parentId = this.#callIds.get(data.parentId)
          if (!data.parentId) throw damaged('Its parent call is missing.')
          data.callId = this.#claimCall(data.callId)
        } else {
          const call = this.#openCall(data.callId)
          if (call.started || call.parentId) throw damaged('The call is logged twice.')
          Object.assign(data, { callId: call.callId, name: call.name })
        }
        break
      case 'tool/start':
        data.callId = this.#openCall(data.callId).callId
        break
      case 'tool/result': {
        const { callId, name, parentId } = this.#openCall(data.message.callId)
        const content = finalize(await this.#cargo.resolve(this.id, data.message.content))
        return { type, data: { ...data, message: { ...data.message, callId, name, content }, parentId } }
      }
      case 'surface/replace':
        this.#close('calls')
        data.edits = await this.#fitEdits(data.edits)
        if (data.edits.length === 0) return undefined
        break
      case 'job/started':
      case 'subagent/started':
        data.callId &&= this.#callIds.get(data.callId)
    }
    return { type, data } as Draft
  }

  #fitReply(data: SessionEventMap['assistant/message']): Draft | undefined {
    const { message, usage } = data
    const blocks = message.content.filter((block) => !isBlank(block))
    if (blocks.every(({ type }) => type === 'reasoning'))
      return usage && { type: 'usage/aside', data: { purpose: 'empty reply', usage } }
    this.#close('calls')
    if (this.surface.seqs.length === 0)
      this.#push({
        type: 'user/message',
        data: { message: userMessage(NO_OPENING, { source: 'import', label: NO_OPENING }) },
      })
    const content = blocks.map((block): ReplyBlock =>
      block.type === 'tool-call' ? { ...block, id: this.#claimCall(block.id), name: toolName(block.name) } : block,
    )
    const runs = data.runs
      .map((run) => ({ ...run, block: blocks.indexOf(message.content[run.block]!) }))
      .filter(({ block }) => block >= 0)
    return { type: 'assistant/message', data: { ...data, message: { ...message, content }, runs } }
  }

  async #fitEdits(edits: SurfaceEdit[]): Promise<SurfaceEdit[]> {
    this.#editCost += edits.length * this.surface.seqs.length
    assertWithin('messages passed over by edits to its history', this.#editCost)
    const fitted: SurfaceEdit[] = []
    const { seqs, messages } = this.surface
    for (const { message, ...range } of edits) {
      // A range may start or end at a message that was left out.
      const from = seqs.includes(range.from) ? range.from : seqs.find((seq) => seq > range.from && seq <= range.to)
      const to = seqs.includes(range.to) ? range.to : seqs.findLast((seq) => seq < range.to)
      if (from === undefined || to === undefined) continue
      // A reply is replaced only to take out its signatures, and those are gone.
      if (message.role === 'assistant') continue
      const content = finalize(await this.#cargo.resolve(this.id, message.content))
      const old = messages[seqs.indexOf(from)]
      const call = message.role === 'tool' && old?.role === 'tool' && { callId: old.callId, name: old.name }
      fitted.push({ from, to, message: { ...message, ...call, content } })
    }
    return fitted
  }

  #openCall(id: string): { callId: string; name: string; started: boolean; parentId?: string } {
    const callId = this.#callIds.get(id) ?? ''
    const call = this.#open.calls.get(callId)
    if (!call) throw damaged('Its call is missing.')
    return { ...call, callId }
  }

  #claim(id: string): string {
    const own = CALL_ID.test(id) && !this.#usedIds.has(id) ? id : crypto.randomUUID()
    this.#usedIds.add(own)
    return own
  }

  #claimCall(id: string): string {
    assertWithin('calls at once', this.#open.calls.size + 1)
    return this.#callIds.set(id, this.#claim(id)).get(id)!
  }

  /** Each extent takes in those before it. Only `all` ends the calls of background jobs. */
  #close(extent: 'calls' | 'step' | 'turn' | 'all'): void {
    const { turn, step, calls } = this.#open
    const open = { calls, step: step && extent !== 'calls', turn: turn && (extent === 'turn' || extent === 'all') }
    for (const event of closingEvents(open, { outcome: 'interrupted' }, extent === 'all')) this.#push(event)
  }

  #push(draft: Draft): number {
    const ignorable = /^(import|job|compaction|command|todos|workflow)\/|^session\/imported/.test(draft.type) && {
      ignorable: true,
    }
    const event = { seq: this.length, time: this.#time, ...draft, ...ignorable } as SessionEvent
    // First, because a bad edit throws.
    const light =
      'message' in event.data ? { ...event, data: { ...event.data, message: outline(event.data.message) } } : event
    this.surface = surface.apply(this.surface, light as SessionEvent)
    openWork.apply(this.#open, event)
    this.summary = summary.apply(this.summary, event)
    this.#noteEnding(draft)
    this.#pending.push(event)
    return this.length++
  }

  #noteEnding({ type, data }: Draft): void {
    const key = `${type.split('/')[0]} ${'id' in data ? data.id : ''}`
    if (type === 'job/started') {
      this.#endings.set(key, { type: 'job/ended', data: { id: data.id, status: 'interrupted' } })
    } else if (type === 'subagent/started') {
      this.#endings.set(key, { type: 'subagent/settled', data: { id: data.id, outcome: 'interrupted' } })
    } else if (type === 'compaction/start') {
      const error = { code: 'INTERRUPTED', message: 'The log ends before it did.' }
      this.#endings.set(key, { type: 'compaction/end', data: { before: data.before, after: data.before, error } })
    } else if (type === 'job/ended' || type === 'subagent/settled' || type === 'compaction/end') {
      this.#endings.delete(key)
    }
  }
}
