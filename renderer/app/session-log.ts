import { createStore } from 'zustand'
import type { SessionUpdate } from '#api/endpoints/sessions'
import { Folds } from '#api/folds'
import {
  addLive,
  settleLive,
  summary,
  type LiveChunk,
  type Projection,
  type SessionEvent,
  type SessionHeader,
  type SessionSummary,
} from '#api/log'

interface LogState {
  /** How many of the events are shown. */
  length: number
  live: readonly LiveChunk[]
  loaded: boolean
  /** The end of a long log, which stands in for it until it has loaded. */
  tail?: SessionLog
  error?: Error
}

/** Every projection that the window has asked for. They are folded as each page comes, and not all at the end. */
export const projectionsInUse = new Set<Projection<unknown>>()

/** A session's events in the window. The harness feeds a live one; a replay seeks in a branch of it. */
export class SessionLog {
  readonly header: SessionHeader
  readonly events: SessionEvent[]
  readonly store = createStore<LogState>(() => ({ length: 0, live: [], loaded: false }))
  /** The seq of `events[0]`. Above 0 this is a tail, and only its summary speaks for the whole session. */
  readonly start: number
  readonly #folds: Folds

  constructor(header: SessionHeader, events: SessionEvent[] = [], folds = new Folds(header, events), start = 0) {
    this.header = header
    this.events = events
    this.start = start
    this.#folds = folds
  }

  /** An empty log for the last `size` events that `known` counts, and all that follow. */
  static tail(known: SessionSummary, size: number): SessionLog {
    const events: SessionEvent[] = []
    const folds = new Folds(known, events)
    folds.seed(summary, known, size)
    return new SessionLog(known, events, folds, known.length - size)
  }

  /** The same events, with a place of its own in them. */
  branch(): SessionLog {
    return new SessionLog(this.header, this.events, this.#folds.branch())
  }

  /** The first update of a subscription carries all that is streaming, so it replaces what was. */
  append({ events, live, more }: SessionUpdate, isFirst: boolean): void {
    for (const event of events) this.events.push(event)
    const shown = this.store.getState()
    if (more) {
      if (shown.tail) for (const projection of projectionsInUse) this.#folds.at(projection, this.events.length)
      return
    }
    const streaming = isFirst ? [] : this.events.slice(shown.length).reduce(settleLive, shown.live)
    this.seek(this.events.length, live.reduce<readonly LiveChunk[]>(addLive, streaming))
  }

  /** Shows the session as it was after `length` events. */
  seek(length: number, live: readonly LiveChunk[] = []): void {
    this.store.setState({ length, live, loaded: true, tail: undefined, error: undefined })
  }

  project<State>(projection: Projection<State>, length = this.store.getState().length): State {
    projectionsInUse.add(projection)
    return this.#folds.at(projection, length)
  }
}
