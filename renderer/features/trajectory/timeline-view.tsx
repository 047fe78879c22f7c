import { memo, useEffect, useLayoutEffect, useRef, useState, type PointerEvent, type ReactNode } from 'react'
import { useStore } from 'zustand'
import type { Lane, Span, Timeline } from '#api/replay'
import { t } from '../../language/translate.ts'
import { formatCost, formatCount, formatDuration } from '../../ui/format.ts'
import { describe, formatClock, formatSpan } from './describe.ts'
import { clockIn, viewIn, type Player } from './player.ts'
import {
  isInBand,
  LANE_HEIGHT,
  laneShapes,
  LOOKS,
  spaced,
  stepLine,
  ticks,
  valueAt,
  xOf,
  type Scale,
} from './shapes.ts'
import './timeline.css'

/** With more cuts than this in view, their marks would tell nothing. */
const MAX_CUTS = 30
const CHART_HEIGHT = 52
const RULER_HEIGHT = 20

/** `size` is there to draw it again when the timeline has grown. */
type Drawn = Scale & { timeline: Timeline; size: number }

const Ruler = memo(function Ruler({ timeline, ...scale }: Drawn): ReactNode {
  const { times, digits } = ticks(scale)
  const cuts = spaced(timeline.cuts, scale, 0)
  return (
    <svg height={RULER_HEIGHT} className="timeline-ruler">
      {times.map((at) => (
        <g key={at} transform={`translate(${Math.round(xOf(scale, at)) + 0.5})`}>
          <line y1={8} y2={RULER_HEIGHT} />
          <text x={4} y={14}>
            {formatClock(at, digits)}
          </text>
        </g>
      ))}
      {cuts.length <= MAX_CUTS &&
        cuts.map(({ at, value }) => (
          <path key={at} className="timeline-cut" d={`M${xOf(scale, at) - 4} ${RULER_HEIGHT}l3-5m1 5l3-5`}>
            <title>{t('{time} of idle time left out', { time: formatDuration(value) })}</title>
          </path>
        ))}
    </svg>
  )
})

const Bars = memo(function Bars({ timeline, lane, ...scale }: Drawn & { lane: Lane }): ReactNode {
  const shapes = laneShapes(lane.spans, scale, timeline.end)
  return (
    <svg height={LANE_HEIGHT} data-lane={lane.id}>
      {LOOKS.map((look) => shapes.has(look) && <path key={look} data-look={look} d={shapes.get(look)} />)}
    </svg>
  )
})

const Chart = memo(function Chart({ timeline: { context, cost, breaks }, ...scale }: Drawn): ReactNode {
  const line = stepLine(context, scale, CHART_HEIGHT)
  return (
    <svg height={CHART_HEIGHT} className="timeline-chart">
      <path className="chart-area" d={`${line}V${CHART_HEIGHT}H0z`} />
      <path className="chart-context" d={line} />
      {cost.length > 0 && <path className="chart-cost" d={stepLine(cost, scale, CHART_HEIGHT)} />}
      {spaced(breaks, scale, 10).map(({ at }) => (
        <path key={at} className="chart-break" d={`M${xOf(scale, at) - 4} 0h8l-4 7V${CHART_HEIGHT}V7z`}>
          <title>{t('The cache prefix broke here')}</title>
        </path>
      ))}
    </svg>
  )
})

function ChartLegend({ player }: { player: Player }): ReactNode {
  const tokens = useStore(player.store, (state) => valueAt(state.timeline.context, clockIn(state)))
  const cost = useStore(player.store, (state) => valueAt(state.timeline.cost, clockIn(state)))
  const isPriced = useStore(player.store, ({ timeline }) => timeline.cost.length > 0)
  return (
    <div className="timeline-name chart-legend">
      <span data-look="model">{t('Context')}</span> <b>{formatCount(tokens)}</b>
      <span data-look="cost">{t('Cost')}</span> <b>{isPriced ? formatCost(cost) : '–'}</b>
    </div>
  )
}

function Playhead({ player, scale }: { player: Player; scale: Scale }): ReactNode {
  const clock = useStore(player.store, clockIn)
  const end = useStore(player.store, ({ timeline }) => timeline.end)
  const x = Math.max(0, Math.min(scale.width, xOf(scale, clock)))
  return (
    <>
      <div className="timeline-future" style={{ left: x }} />
      <div
        className="timeline-playhead"
        style={{ left: x, opacity: clock < scale.from || clock > scale.to ? 0 : 1 }}
        role="slider"
        tabIndex={0}
        aria-label={t('Playhead')}
        aria-valuemin={0}
        aria-valuemax={Math.round(end)}
        aria-valuenow={Math.round(clock)}
        aria-valuetext={formatClock(clock, 1)}
      />
    </>
  )
}

function Tip({ span: { kind, from, to }, end }: { span: Span; end: number }): ReactNode {
  const [name, line] = describe((kind === 'model' && to ? to : from).event)
  // A wait is cut short on the clock.
  const took = kind === 'waiting' && to ? to.event.time - from.event.time : (to?.at ?? end) - from.at
  return (
    <>
      <b>{name}</b> <span className="truncate">{line}</span>
      {kind !== 'input' && <span className="faint">{formatSpan(took)}</span>}
    </>
  )
}

export function TimelineView({ player, onInspect }: { player: Player; onInspect(): void }): ReactNode {
  const track = useRef<HTMLDivElement>(null)
  const [width, setWidth] = useState(0)
  const [hover, setHover] = useState<{ span: Span; x: number; y: number }>()
  const timeline = useStore(player.store, (state) => state.timeline)
  const members = useStore(player.store, (state) => state.members)
  const size = useStore(player.store, (state) => state.size)
  const from = useStore(player.store, (state) => viewIn(state).from)
  const to = useStore(player.store, (state) => viewIn(state).to)
  const drawn = { timeline, size, from, to, width }

  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setWidth(track.current?.clientWidth ?? 0))
    observer.observe(track.current!)
    return () => observer.disconnect()
  }, [])
  useEffect(() => {
    const whole = track.current!.parentElement!
    const onWheel = (event: WheelEvent): void => {
      const view = viewIn(player.store.getState())
      const box = track.current!.getBoundingClientRect()
      const perPixel = (view.to - view.from) / box.width
      const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX
      if (event.ctrlKey || event.metaKey) {
        player.zoom(Math.exp(event.deltaY / 250), view.from + (event.clientX - box.left) * perPixel)
      } else if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) player.pan(sideways * perPixel)
      else return
      event.preventDefault()
    }
    // React's own wheel listeners are passive, and cannot keep the page from zooming.
    whole.addEventListener('wheel', onWheel, { passive: false })
    return () => whole.removeEventListener('wheel', onWheel)
  }, [player])

  const xAt = ({ clientX }: PointerEvent): number => clientX - track.current!.getBoundingClientRect().left
  const timeAt = (x: number): number => from + (Math.max(0, Math.min(x, width + 1)) / width) * (to - from)
  const point = (event: PointerEvent): void => {
    const x = xAt(event)
    if (event.currentTarget.hasPointerCapture(event.pointerId)) {
      setHover(undefined)
      return player.seek(timeAt(x))
    }
    const bars = (event.target as Element).closest<SVGElement>('[data-lane]')
    const y = event.clientY - (bars?.getBoundingClientRect().top ?? 0)
    const [early, late] = [timeAt(x - 3), timeAt(x + 2)]
    const span = timeline.lanes
      .find(({ id }) => id === bars?.dataset.lane)
      ?.spans.findLast((each) => isInBand(each.kind, y) && each.from.at <= late && (each.to?.at ?? Infinity) >= early)
    setHover(span && { span, x, y: bars!.getBoundingClientRect().bottom - track.current!.getBoundingClientRect().top })
  }
  const press = (event: PointerEvent): void => {
    if (event.button !== 0 || !(event.target as Element).closest('svg')) return
    event.currentTarget.setPointerCapture(event.pointerId)
    player.pause()
    player.seek(timeAt(xAt(event)))
  }
  const inspect = (): void => {
    const span = hover?.span
    if (span) player.show(span.to ?? span.from)
    onInspect()
  }

  return (
    <section
      className="timeline"
      aria-label={t('Timeline')}
      onPointerDown={press}
      onPointerMove={point}
      onPointerLeave={() => setHover(undefined)}
      onDoubleClick={inspect}
    >
      <div className="timeline-row">
        <span />
        {width > 0 && <Ruler {...drawn} />}
      </div>
      <ul className="timeline-lanes" aria-label={t('Lanes')}>
        {timeline.lanes.map((lane, index) => (
          <li key={lane.id} className="timeline-row">
            <span
              className="timeline-name truncate"
              title={members[index]!.name}
              style={{ textIndent: members[index]!.depth * 10 }}
            >
              {members[index]!.name}
            </span>
            {width > 0 && <Bars lane={lane} {...drawn} />}
          </li>
        ))}
      </ul>
      <div className="timeline-row">
        <ChartLegend player={player} />
        {width > 0 && <Chart {...drawn} />}
      </div>
      <div ref={track} className="timeline-track">
        <Playhead player={player} scale={drawn} />
        {hover && (
          <div
            className="floating row timeline-tip"
            style={{ top: hover.y + 4, left: hover.x, translate: `${(-100 * hover.x) / width}%` }}
          >
            <Tip span={hover.span} end={timeline.end} />
          </div>
        )}
      </div>
    </section>
  )
}
