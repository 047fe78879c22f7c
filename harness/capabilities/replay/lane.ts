import type {} from '#capabilities/compaction/events'
import type {} from '#capabilities/person/requests'
import type {} from '#capabilities/recovery/events'
import type {} from '#capabilities/subagents/events'
import type { SessionEvent } from '#core/session/events'
import type { LiveChunk } from '#core/session/live'

/** An event, at its time on the timeline's clock: milliseconds from the start, with idle time cut out. */
export interface Entry {
  at: number
  event: SessionEvent
  lane: Lane
  /** What the event begins or ends. */
  span?: Span
}

export interface Span {
  kind: 'input' | 'model' | 'tool' | 'waiting'
  from: Entry
  /** Absent while it goes on. */
  to?: Entry
}

/** How many of `items`, which are in order, are not later than `at`. */
export function countUntil<Item>(items: readonly Item[], at: number, timeOf: (item: Item) => number): number {
  let [low, high] = [0, items.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if (timeOf(items[middle]!) <= at) low = middle + 1
    else high = middle
  }
  return low
}

export const clockOf = ({ at }: { at: number }): number => at

/** One agent's part of a timeline. */
export class Lane {
  readonly id: string
  readonly events: readonly SessionEvent[]
  /** The seq of its first entry: what a subagent inherited is in its parent's lane. */
  readonly first: number
  readonly entries: Entry[] = []
  readonly spans: Span[] = []
  readonly #requests: Span[] = []
  readonly #open = new Map<string, Span>()
  /** The open calls that do work of their own, and do not just wait for a subagent. */
  readonly #busyCalls = new Set<string>()
  #waits = 0

  constructor(id: string, events: readonly SessionEvent[], first = 0) {
    this.id = id
    this.events = events
    this.first = first
  }

  get isWorking(): boolean {
    return this.#waits === 0 && (this.#busyCalls.size > 0 || this.#open.has('request') || this.#open.has('compaction'))
  }

  /** How many of its log's events had happened by then. */
  lengthAt(at: number): number {
    return this.first + countUntil(this.entries, at, clockOf)
  }

  /** As much of a reply as had arrived by then. */
  streamAt(at: number): LiveChunk[] {
    const { from, to } = this.#requests[countUntil(this.#requests, at, (span) => span.from.at) - 1] ?? {}
    if (!from || !to || to.at <= at) return []
    const { type, data } = to.event
    if (type !== 'assistant/message' && type !== 'request/error') return []
    const arrived: number[] = []
    let clock = from.at
    for (const { block, sizes, gaps } of data.runs) {
      sizes.forEach((size, index) => {
        if ((clock += gaps[index] ?? 0) <= at) arrived[block] = (arrived[block] ?? 0) + size
      })
    }
    return ('partial' in data ? data.partial : data.message.content).flatMap((block, index) => {
      const [name, whole] = block.type === 'tool-call' ? [block.name, block.arguments] : [undefined, block.text]
      const text = whole.slice(0, arrived[index] ?? 0)
      return text ? { stream: `reply:${index}`, kind: block.type, name, text } : []
    })
  }

  add(entry: Entry): void {
    this.entries.push(entry)
    const { type, data } = entry.event
    const request = this.#open.get('request')
    switch (type) {
      case 'user/message':
        if (!data.message.key) this.spans.push({ kind: 'input', from: entry, to: entry })
        if (request) request.from = entry
        break
      case 'request/header':
      case 'surface/replace':
        if (request) request.from = entry
        break
      case 'step/start':
      case 'retry/resumed':
        this.#end('retry', entry)
        this.#begin('request', 'model', entry)
        break
      case 'assistant/message':
        this.#end('request', entry)
        break
      case 'request/error':
        this.#end('request', entry)
        // Another attempt may follow with no event to say so.
        this.#begin('request', 'model', entry)
        break
      case 'retry/waiting':
        this.#end('request', entry)
        this.#begin('retry', 'waiting', entry)
        break
      case 'compaction/start':
        this.#begin('compaction', 'model', entry)
        break
      case 'compaction/end':
        this.#end('compaction', entry)
        if (request) request.from = entry
        break
      case 'tool/call':
        this.#begin(`call ${data.callId}`, 'tool', entry)
        this.#busyCalls.add(data.callId)
        break
      case 'subagent/started':
        this.#busyCalls.delete(data.callId ?? '')
        break
      case 'tool/result':
        this.#end(`call ${data.message.callId}`, entry)
        this.#busyCalls.delete(data.message.callId)
        break
      case 'person/asked':
        this.#begin(`ask ${data.id}`, 'waiting', entry)
        break
      case 'person/settled':
        this.#end(`ask ${data.id}`, entry)
        break
      case 'step/end':
      case 'turn/end':
        for (const [key, { kind }] of this.#open) if (kind !== 'tool') this.#end(key, entry)
        break
      default:
    }
  }

  #begin(key: string, kind: Span['kind'], from: Entry): void {
    this.#end(key, from)
    const span = { kind, from }
    from.span ??= span
    this.spans.push(span)
    this.#open.set(key, span)
    if (key === 'request') this.#requests.push(span)
    if (kind === 'waiting') this.#waits++
  }

  #end(key: string, to: Entry): void {
    const span = this.#open.get(key)
    if (!span) return
    span.to = to
    to.span ??= span
    this.#open.delete(key)
    if (span.kind === 'waiting') this.#waits--
  }
}
