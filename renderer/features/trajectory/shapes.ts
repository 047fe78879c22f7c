import { clockOf, countUntil, type Point, type Span } from '#api/replay'
import { isFailure } from './describe.ts'
import type { Range } from './player.ts'

/** Turns times into pixels. Each shape below is one SVG path, with no more parts than there are pixels. */
export interface Scale extends Range {
  width: number
}

export const xOf = ({ from, to, width }: Scale, at: number): number => ((at - from) / (to - from)) * width

export const LOOKS = ['model', 'tool', 'failed', 'waiting', 'input'] as const
type Look = (typeof LOOKS)[number]

const lookOf = ({ kind, to }: Span): Look => (to && isFailure(to.event) && kind !== 'waiting' ? 'failed' : kind)

const MIN_WIDTH = 3

/** Where each kind stands in a lane: its top and its height. None hides another, but for a wait, which stops them. */
const BANDS = { input: [2, 4], model: [7, 8], tool: [16, 8], waiting: [7, 17] } as const
export const LANE_HEIGHT = 26

export const isInBand = (kind: Span['kind'], y: number): boolean =>
  y >= BANDS[kind][0] - 2 && y <= BANDS[kind][0] + BANDS[kind][1] + 1

/** The bars of one lane, by look. */
export function laneShapes(spans: readonly Span[], scale: Scale, end: number): Map<Look, string> {
  const bars = new Map<string, { look: Look; kind: Span['kind']; edges: number[] }>()
  for (const span of spans) {
    const [from, to] = [span.from.at, span.to?.at ?? end]
    if (from > scale.to || to < scale.from) continue
    const left = Math.min(Math.max(0, Math.round(xOf(scale, from))), scale.width - MIN_WIDTH)
    const right = Math.max(left + MIN_WIDTH, Math.min(scale.width, Math.round(xOf(scale, to))))
    const look = lookOf(span)
    const key = look === 'failed' ? `${span.kind} failed` : look
    if (!bars.has(key)) bars.set(key, { look, kind: span.kind, edges: [] })
    const { edges } = bars.get(key)!
    if (left < (edges.at(-1) ?? -1)) edges[edges.length - 1] = Math.max(right, edges.at(-1)!)
    else edges.push(left, right)
  }
  const paths = new Map<Look, string>()
  for (const { look, kind, edges } of bars.values()) {
    const [top, tall] = BANDS[kind]
    let path = paths.get(look) ?? ''
    for (let index = 0; index < edges.length; index += 2) {
      const wide = edges[index + 1]! - edges[index]!
      path += `M${edges[index]} ${top}h${wide > 4 ? wide - 1 : wide}v${tall}H${edges[index]}z`
    }
    paths.set(look, path)
  }
  return paths
}

export const valueAt = (points: readonly Point[], at: number): number =>
  points[countUntil(points, at, clockOf) - 1]?.value ?? 0

/** A line that holds each value until the next, with the highest value of all at the top. */
export function stepLine(points: readonly Point[], scale: Scale, height: number): string {
  const top = points.reduce((most, { value }) => Math.max(most, value), 0) || 1
  const yOf = (value: number): string => (height - (value / top) * (height - 6)).toFixed(1)
  let path = `M0 ${yOf(valueAt(points, scale.from))}`
  for (let x = 1, last = NaN; x <= scale.width; x++) {
    const value = valueAt(points, scale.from + ((scale.to - scale.from) * (x + 0.5)) / scale.width)
    if (value !== last) path += `H${x}V${yOf(value)}`
    last = value
  }
  return `${path}H${scale.width}`
}

/** Those in view, leaving out any that would stand within `apart` pixels of the one before. */
export function spaced<Mark extends { at: number }>(marks: readonly Mark[], scale: Scale, apart: number): Mark[] {
  let last = -Infinity
  return marks.filter(({ at }) => {
    const x = xOf(scale, at)
    if (x < 0 || x > scale.width || x - last < apart) return false
    last = x
    return true
  })
}

const TICKS_MS = [
  1, 2, 5, 10, 20, 50, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 15e3, 3e4, 6e4, 12e4, 3e5, 6e5, 9e5, 18e5, 36e5,
]

/** Round times, about a hundred pixels apart, and how many decimals of a second they need. */
export function ticks({ from, to, width }: Scale): { times: number[]; digits: number } {
  const least = ((to - from) * 80) / width
  const step = TICKS_MS.find((each) => each >= least) ?? Math.ceil(least / 36e5) * 36e5
  const first = Math.ceil(from / step)
  const times = Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step)
  return { times, digits: Math.max(0, 3 - Math.floor(Math.log10(step))) }
}
