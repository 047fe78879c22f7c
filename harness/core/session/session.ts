import { BridleError } from '../errors.ts'
import type { Message } from '../llm/messages.ts'
import type { EventType, Projection, SessionEvent, SessionEventMap, SessionHeader } from './events.ts'
import { addLive, settleLive, type LiveChunk } from './live.ts'
import { summary, type SessionSummary } from './summary.ts'
import { replaceOnSurface, surface } from './surface.ts'

/** How a session reaches the rest of the harness. */
export interface SessionLinks {
  /** Throws for a type that no plugin has defined. */
  isIgnorable(type: EventType): boolean
  store(session: Session, events: SessionEvent[]): void
  announce(session: Session, event: SessionEvent): void
  announceLive(session: Session, chunk: LiveChunk): void
  release(id: string): void
}

function deepFreeze<T>(value: T): T {
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value
  for (const child of Array.isArray(value) ? value : Object.values(value)) deepFreeze(child)
  return Object.freeze(value)
}

/** A log that this process may append to. */
export class Session {
  readonly id: string
  readonly header: SessionHeader
  readonly #events: SessionEvent[]
  readonly #links: SessionLinks
  readonly #folds = new WeakMap<object, { state: unknown; length: number }>()
  #stored: number
  #scheduled?: NodeJS.Immediate
  #live: readonly LiveChunk[] = []
  #closed = false
  #released = false

  constructor(header: SessionHeader, stored: SessionEvent[], links: SessionLinks) {
    this.id = header.id
    this.header = deepFreeze(header)
    this.#events = stored.map(deepFreeze)
    this.#stored = stored.length
    this.#links = links
  }

  get events(): readonly SessionEvent[] {
    return this.#events
  }

  get isClosed(): boolean {
    return this.#closed
  }

  /** What the model sees. */
  get history(): readonly Message[] {
    return this.project(surface).messages
  }

  get summary(): SessionSummary {
    return this.project(summary)
  }

  /** The text that is streaming now, for a client that joins late. */
  get live(): readonly LiveChunk[] {
    return this.#live
  }

  /** Freezes `data`, which must be plain JSON. The event is stored within this turn of the event loop. */
  append<Type extends EventType>(type: Type, data: SessionEventMap[Type]): void {
    if (this.#closed) throw new BridleError('SESSION_CLOSED', `Session ${this.id} is closed. Open it again.`)
    const flags = this.#links.isIgnorable(type) && { ignorable: true }
    const event = deepFreeze({ seq: this.#events.length, time: Date.now(), type, data, ...flags }) as SessionEvent
    // Tried first, because a bad edit in the log could never be taken out again.
    if (event.type === 'surface/replace') replaceOnSurface(this.project(surface), event.data.edits)
    this.#events.push(event)
    this.#live = settleLive(this.#live, event)
    this.#scheduled ??= setImmediate(() => {
      try {
        this.commit()
      } catch {
        // The events stay pending, and the commit before the next request or tool call throws.
      }
    })
    this.#links.announce(this, event)
  }

  stream(chunk: LiveChunk): void {
    this.#live = addLive(this.#live, chunk)
    this.#links.announceLive(this, chunk)
  }

  /** Stores what is pending, now. */
  commit(): void {
    clearImmediate(this.#scheduled)
    this.#scheduled = undefined
    if (this.#stored === this.#events.length) return
    const length = this.#events.length
    this.#links.store(this, this.#events.slice(this.#stored))
    this.#stored = length
  }

  /** Folds only the events that came since the last call with this projection. */
  project<State>(projection: Projection<State>): State {
    const fold = this.#folds.get(projection) ?? { state: projection.init(this.header), length: 0 }
    this.#folds.set(projection, fold)
    for (; fold.length < this.#events.length; fold.length++) {
      fold.state = projection.apply(fold.state as State, this.#events[fold.length]!)
    }
    return fold.state as State
  }

  /** If what is pending cannot be stored, this throws and the session is still held, for another try. */
  close(): void {
    if (this.#released) return
    this.#closed = true
    this.commit()
    this.#released = true
    this.#links.release(this.id)
  }
}
