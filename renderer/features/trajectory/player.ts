import { createStore } from 'zustand'
import { clockOf, countUntil, Timeline, type Entry } from '#api/replay'
import type { SessionLog } from '../../app/session-log.ts'
import type { Past } from '../../app/session.tsx'
import { Family, type Member } from './family.ts'
import { matcher, type Filter } from './filter.ts'

export const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 64]

/** Playback waits no longer than this, in real time, for something to happen. */
const LONGEST_WAIT_MS = 1200
const NARROWEST_VIEW_MS = 5

export interface Range {
  from: number
  to: number
}

interface PlayerState {
  timeline: Timeline
  members: Member[]
  /** How many entries the timeline has. */
  size: number
  /** The playhead. Absent, it stays at the end, and the session is shown live. */
  clock?: number
  isPlaying: boolean
  speed: number
  /** The part of the timeline that is zoomed in on. */
  view?: Range
  filter: Filter
  /** The entries that pass the filter. */
  rows: Entry[]
}

export const clockIn = ({ clock, timeline }: PlayerState): number => clock ?? timeline.end
export const viewIn = ({ view, timeline }: PlayerState): Range => view ?? { from: 0, to: Math.max(timeline.end, 1) }

/** The last event that has happened at the playhead. */
export function entryIn(state: PlayerState): Entry | undefined {
  const { entries } = state.timeline
  return entries[countUntil(entries, clockIn(state), clockOf) - 1]
}

/** Moves a playhead over the timeline of a session. It only reads logs. */
export class Player {
  readonly store = createStore<PlayerState>(() => ({
    timeline: new Timeline([]),
    members: [],
    size: 0,
    isPlaying: false,
    speed: 1,
    filter: { shown: 'main', lane: '', text: '' },
    rows: [],
  }))
  readonly #family: Family
  readonly #branches = new Map<SessionLog, SessionLog>()
  #syncFrame?: number
  #playFrame = 0

  constructor(log: SessionLog) {
    this.#family = new Family(log, () => (this.#syncFrame ??= requestAnimationFrame(() => this.#sync())))
    this.#sync()
  }

  readonly past: Past = (log) => {
    if (!this.#branches.has(log)) this.#branches.set(log, this.#wind(log.branch()))
    return this.#branches.get(log)!
  }

  /** Follows the logs until the function that it returns is called. */
  watch(): () => void {
    const stop = this.#family.watch()
    return () => {
      this.pause()
      stop()
    }
  }

  /** Past the end, the playhead stays there as the session goes on. */
  seek(wanted: number): void {
    const { timeline, view } = this.store.getState()
    const clock = wanted > timeline.end ? undefined : Math.max(wanted, timeline.entries[0]?.at ?? 0)
    this.store.setState({ clock })
    if (clock === undefined) this.pause()
    else for (const branch of this.#branches.values()) this.#wind(branch)
    const at = clock ?? timeline.end
    if (view && (at < view.from || at > view.to)) this.pan(at - view.from - (view.to - view.from) * 0.2)
  }

  /** Stops on an event. */
  show(entry: Entry | undefined): void {
    this.pause()
    this.seek(entry?.at ?? Infinity)
  }

  /** Goes to the next or the previous row of the list, or the next or previous that `isStop`. */
  step(by: 1 | -1, isStop?: (entry: Entry) => boolean): void {
    const state = this.store.getState()
    const rows = isStop ? state.timeline.entries.filter(isStop) : state.rows
    const clock = clockIn(state)
    const passed = countUntil(rows, clock, clockOf)
    if (by > 0) this.show(rows[passed])
    else this.show(rows[passed - (rows[passed - 1]?.at === clock ? 2 : 1)] ?? state.timeline.entries[0])
  }

  toggle(): void {
    const { isPlaying, clock, timeline } = this.store.getState()
    if (isPlaying) return this.pause()
    if (clock === undefined || clock >= timeline.end) this.seek(0)
    this.store.setState({ isPlaying: true })
    let last = performance.now()
    let movedAt = last
    const tick = (): void => {
      const state = this.store.getState()
      const { entries, lanes } = state.timeline
      const [now, from] = [performance.now(), clockIn(state)]
      const to = from + Math.min(now - last, LONGEST_WAIT_MS) * state.speed
      const next = entries[countUntil(entries, from, clockOf)]?.at ?? Infinity
      if (next <= to || lanes.some((lane) => lane.streamAt(to).length > 0)) movedAt = now
      last = now
      this.#playFrame = requestAnimationFrame(tick)
      // Through a long silence it hurries on, and slows again for the first word of a reply.
      this.seek(now - movedAt > LONGEST_WAIT_MS ? Math.min(next, to + Math.max(200, (next - to) / 10)) : to)
    }
    this.#playFrame = requestAnimationFrame(tick)
  }

  pause(): void {
    cancelAnimationFrame(this.#playFrame)
    if (this.store.getState().isPlaying) this.store.setState({ isPlaying: false })
  }

  changeSpeed(by: 1 | -1): void {
    this.store.setState(({ speed }) => ({ speed: SPEEDS[SPEEDS.indexOf(speed) + by] ?? speed }))
  }

  /** A `factor` below 1 zooms in. The time `around` stays where it is on the screen. */
  zoom(factor: number, around = clockIn(this.store.getState())): void {
    const { from, to } = viewIn(this.store.getState())
    const width = Math.max(NARROWEST_VIEW_MS, (to - from) * factor)
    this.#setView(around - ((around - from) * width) / (to - from), width)
  }

  pan(ms: number): void {
    const { from, to } = viewIn(this.store.getState())
    this.#setView(from + ms, to - from)
  }

  setFilter(changes: Partial<Filter>): void {
    const { timeline, filter: before } = this.store.getState()
    const filter = { ...before, ...changes }
    this.store.setState({ filter, rows: timeline.entries.filter(matcher(filter)) })
  }

  #setView(wanted: number, width: number): void {
    const { end } = this.store.getState().timeline
    const from = Math.max(0, Math.min(wanted, end - width))
    this.store.setState({ view: width < end ? { from, to: from + width } : undefined })
  }

  #wind(branch: SessionLog): SessionLog {
    const state = this.store.getState()
    const clock = clockIn(state)
    const lane = state.timeline.lanes.find(({ id }) => id === branch.header.id)
    // An ancestor or a sibling has no lane, and is cut by the time of day.
    const length =
      lane?.lengthAt(clock) ?? countUntil(branch.events, entryIn(state)?.event.time ?? 0, ({ time }) => time)
    const live = lane?.streamAt(clock) ?? []
    const shown = branch.store.getState()
    const isSame =
      live.length === shown.live.length && live.every(({ text }, index) => text === shown.live[index]!.text)
    if (!shown.loaded || length !== shown.length || !isSame) branch.seek(length, live)
    return branch
  }

  #sync(): void {
    this.#syncFrame = undefined
    const state = this.store.getState()
    const { members } = this.#family
    const { lanes, entries } = state.timeline
    if (members.length === lanes.length && members.every(({ log }, index) => log.events === lanes[index]!.events)) {
      state.timeline.grow()
      const added = entries.slice(state.size).filter(matcher(state.filter))
      if (entries.length > state.size) this.store.setState({ size: entries.length, rows: state.rows.concat(added) })
      return
    }
    // A lane that comes late moves every time on the clock, so the playhead goes back to the event that it was on.
    const timeline = new Timeline(this.#family.lanes())
    const held = state.clock === undefined ? undefined : entryIn(state)
    const rows = timeline.entries.filter(matcher(state.filter))
    this.store.setState({ timeline, members, size: timeline.entries.length, rows })
    const moved = held && timeline.entries.find(({ event }) => event === held.event)
    if (held) this.seek(moved ? moved.at + state.clock! - held.at : Infinity)
  }
}
