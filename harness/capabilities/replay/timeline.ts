import { inputTokens } from '#capabilities/compaction/usage'
import type { SessionEvent } from '#core/session/events'
import type { Entry, Lane } from './lane.ts'

/** A stretch in which no agent works takes at most this long on the clock. */
export const IDLE_MS = 500
/** Events of one millisecond are this far apart, so that a time on the clock names one place in the log. */
const TICK_MS = 0.02

export interface Point {
  at: number
  value: number
}

const CUT_SHORT = new Set(['interrupted', 'forked', 'TOOL_NOT_STARTED', 'TOOL_OUTCOME_UNKNOWN'])

/** What a crash or a fork left open is closed whenever the log is next opened, which may be days later. */
function isClosedLate(events: readonly SessionEvent[], seq: number): boolean {
  const { type, data } = events[seq]!
  if (type === 'step/end') return events[seq + 1]?.type === 'turn/end' && isClosedLate(events, seq + 1)
  if (type === 'tool/result') return CUT_SHORT.has(data.message.errorCode ?? '')
  return type === 'turn/end' && CUT_SHORT.has(data.outcome)
}

/** The logs of an agent and its descendants, merged in order of time. It only grows. */
export class Timeline {
  /** The first is the agent's own. */
  readonly lanes: readonly Lane[]
  readonly entries: Entry[] = []
  /** The size of each of the first lane's requests, in tokens. */
  readonly context: Point[] = []
  /** What all lanes had spent, in dollars. */
  readonly cost: Point[] = []
  /** The events of the first lane after which a request could not extend the one before. */
  readonly breaks: Entry[] = []
  /** Where idle time was cut out, and how much. */
  readonly cuts: Point[] = []
  readonly #working = new Set<Lane>()
  #time?: number

  constructor(lanes: readonly Lane[]) {
    this.lanes = lanes
    this.grow()
  }

  get end(): number {
    return this.entries.at(-1)?.at ?? 0
  }

  /** Takes in the events that the logs have gained. */
  grow(): void {
    const fresh: Entry[] = []
    for (const lane of this.lanes) {
      const { events, first, entries } = lane
      let time = entries.at(-1)?.event.time ?? -Infinity
      for (let seq = first + entries.length; seq < events.length; seq++) {
        const event = events[seq]!
        if (seq === first || !isClosedLate(events, seq)) time = Math.max(time, event.time)
        // Until it is placed, `at` is the time of day.
        fresh.push({ at: time, event, lane, span: undefined })
      }
    }
    if (this.lanes.length > 1) fresh.sort((a, b) => a.at - b.at)
    for (const entry of fresh) this.#place(entry)
  }

  #place(entry: Entry): void {
    const { at: time, lane } = entry
    const gap = time - (this.#time ?? time)
    const isCut = gap > IDLE_MS && this.#working.size === 0
    this.#time = Math.max(time, this.#time ?? time)
    if (isCut) this.cuts.push({ at: this.end + IDLE_MS / 2, value: gap })
    entry.at = this.end + (isCut ? IDLE_MS : Math.max(TICK_MS, gap))
    this.entries.push(entry)
    lane.add(entry)
    if (lane.isWorking) this.#working.add(lane)
    else this.#working.delete(lane)
    this.#chart(entry)
  }

  #chart(entry: Entry): void {
    const { at, lane, event } = entry
    const { type, data } = event
    const isOwn = lane === this.lanes[0]
    if (type === 'request/header' || type === 'surface/replace') {
      if (isOwn && this.context.length > 0) this.breaks.push(entry)
    } else if ((type === 'assistant/message' || type === 'request/error' || type === 'usage/aside') && data.usage) {
      if (isOwn && type === 'assistant/message') this.context.push({ at, value: inputTokens(data.usage) })
      if (data.usage.cost) this.cost.push({ at, value: (this.cost.at(-1)?.value ?? 0) + data.usage.cost })
    }
  }
}
