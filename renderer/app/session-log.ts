import { createStore } from 'zustand'
import type { SessionUpdate } from '#api/endpoints/sessions'
import { addLive, settleLive, type LiveChunk, type Projection, type SessionEvent, type SessionHeader } from '#api/log'

interface LogState {
  /** How many of the events are shown. */
  length: number
  live: readonly LiveChunk[]
  loaded: boolean
  error?: Error
}

/** A session's events in the window. The harness feeds a live one; a replay makes its own and seeks in it. */
export class SessionLog {
  readonly header: SessionHeader
  readonly events: SessionEvent[]
  readonly store = createStore<LogState>(() => ({ length: 0, live: [], loaded: false }))
  readonly #folds = new WeakMap<object, { state: unknown; length: number }>()

  constructor(header: SessionHeader, events: SessionEvent[] = []) {
    this.header = header
    this.events = events
  }

  /** The first update of a subscription carries all that is streaming, so it replaces what was. */
  append({ events, live, more }: SessionUpdate, isFirst: boolean): void {
    for (const event of events) this.events.push(event)
    if (more) return
    const shown = this.store.getState()
    const streaming = isFirst ? [] : this.events.slice(shown.length).reduce(settleLive, shown.live)
    this.seek(this.events.length, live.reduce<readonly LiveChunk[]>(addLive, streaming))
  }

  /** Shows the session as it was after `length` events. */
  seek(length: number, live: readonly LiveChunk[] = []): void {
    this.store.setState({ length, live, loaded: true, error: undefined })
  }

  /** Folds only what is new, unless the log was wound back. */
  project<State>(projection: Projection<State>, length = this.store.getState().length): State {
    let fold = this.#folds.get(projection)
    if (!fold || fold.length > length) {
      fold = { state: projection.init(this.header), length: 0 }
      this.#folds.set(projection, fold)
    }
    for (; fold.length < length; fold.length++)
      fold.state = projection.apply(fold.state as State, this.events[fold.length]!)
    return fold.state as State
  }
}
