import type { Projection, SessionEvent, SessionHeader } from '#core/session/events'

const SNAPSHOT_EVERY = 2000

interface Fold<State> {
  state: State
  length: number
}

/** The state of any projection after any number of a log's events. */
export class Folds {
  readonly #header: SessionHeader
  readonly #events: readonly SessionEvent[]
  readonly #spacing: number
  readonly #current = new WeakMap<object, Fold<unknown>>()
  /** For each projection, its state after `spacing` events, after twice as many, and so on. */
  #snapshots = new WeakMap<object, unknown[]>()

  /** `events` may grow. */
  constructor(header: SessionHeader, events: readonly SessionEvent[], spacing = SNAPSHOT_EVERY) {
    this.#header = header
    this.#events = events
    this.#spacing = spacing
  }

  /** Another place in the same log, which shares the snapshots and disturbs no state of this one. */
  branch(): Folds {
    const other = new Folds(this.#header, this.#events, this.#spacing)
    other.#snapshots = this.#snapshots
    return other
  }

  /** Starts from a state that was folded elsewhere. */
  seed<State>(projection: Projection<State>, state: State, length: number): void {
    this.#current.set(projection, { state, length })
  }

  /** The state is good until the next call with this projection. */
  at<State>(projection: Projection<State>, length: number): State {
    if (!this.#snapshots.has(projection)) this.#snapshots.set(projection, [])
    const snapshots = this.#snapshots.get(projection) as State[]
    const nearest = Math.min(snapshots.length, Math.floor(length / this.#spacing))
    let fold = this.#current.get(projection) as Fold<State> | undefined
    if (!fold || fold.length > length || fold.length < nearest * this.#spacing) {
      const state = nearest > 0 ? projection.copy!(snapshots[nearest - 1]!) : projection.init(this.#header)
      fold = { state, length: nearest * this.#spacing }
      this.#current.set(projection, fold)
    }
    while (fold.length < length) {
      fold.state = projection.apply(fold.state, this.#events[fold.length]!)
      if (++fold.length === (snapshots.length + 1) * this.#spacing && projection.copy) {
        snapshots.push(projection.copy(fold.state))
      }
    }
    return fold.state
  }
}
