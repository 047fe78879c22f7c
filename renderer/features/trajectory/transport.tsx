import {
  ChevronFirst,
  ChevronLast,
  Gauge,
  Maximize2,
  Pause,
  Play,
  StepBack,
  StepForward,
  ZoomIn,
  ZoomOut,
} from 'lucide-react'
import type { KeyboardEvent, ReactNode } from 'react'
import { useStore } from 'zustand'
import type { Entry } from '#api/replay'
import { locale, t } from '../../language/translate.ts'
import { IconButton } from '../../ui/button.tsx'
import { Select } from '../../ui/menu.tsx'
import { formatClock, kindOf } from './describe.ts'
import { clockIn, entryIn, SPEEDS, type Player } from './player.ts'

const isInput = ({ event }: Entry): boolean => kindOf(event) === 'input'
const timeOfDay = new Intl.DateTimeFormat(locale, { dateStyle: 'medium', timeStyle: 'medium' })

export function onReplayKey(player: Player, event: KeyboardEvent): void {
  const { key, shiftKey } = event
  const target = event.target as Element
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return
  // React also passes on the keys of menus and dialogs, which are drawn elsewhere.
  if (!event.currentTarget.contains(target) || target.closest('input, textarea')) return
  const isList = target.closest('[role=listbox], [role=slider]') !== null
  const step = (by: 1 | -1) => (): void => player.step(by, shiftKey ? isInput : undefined)
  const action = {
    ' ': target.closest('button, summary') ? undefined : () => player.toggle(),
    k: () => player.toggle(),
    ArrowLeft: step(-1),
    ArrowRight: step(1),
    ArrowUp: isList ? step(-1) : undefined,
    ArrowDown: isList ? step(1) : undefined,
    Home: () => player.seek(0),
    End: () => player.seek(Infinity),
    '[': () => player.changeSpeed(-1),
    ']': () => player.changeSpeed(1),
    '+': () => player.zoom(0.5),
    '=': () => player.zoom(0.5),
    '-': () => player.zoom(2),
    '0': () => player.zoom(Infinity),
  }[key]
  if (!action) return
  event.preventDefault()
  action()
}

function Position({ player }: { player: Player }): ReactNode {
  const clock = useStore(player.store, (state) => formatClock(clockIn(state), 1))
  const end = useStore(player.store, ({ timeline }) => formatClock(timeline.end, 1))
  const time = useStore(player.store, (state) => entryIn(state)?.event.time)
  return (
    <span className="row grow transport-position">
      <span>
        {clock} <span className="faint">/ {end}</span>
      </span>
      <span className="truncate faint">{time !== undefined && timeOfDay.format(time)}</span>
    </span>
  )
}

export function Transport({ player, children }: { player: Player; children: ReactNode }): ReactNode {
  const isPlaying = useStore(player.store, (state) => state.isPlaying)
  const speed = useStore(player.store, (state) => state.speed)
  const isZoomed = useStore(player.store, ({ view }) => view !== undefined)
  return (
    <div className="transport" role="toolbar" aria-label={t('Playback')}>
      <IconButton
        icon={ChevronFirst}
        label={t('To the start')}
        title={t('To the start (Home)')}
        onClick={() => player.seek(0)}
      />
      <IconButton icon={StepBack} label={t('Step back')} title={t('Step back (←)')} onClick={() => player.step(-1)} />
      <IconButton
        variant="primary"
        icon={isPlaying ? Pause : Play}
        label={isPlaying ? t('Pause') : t('Play')}
        title={t('Play or pause (Space)')}
        onClick={() => player.toggle()}
      />
      <IconButton icon={StepForward} label={t('Step on')} title={t('Step on (→)')} onClick={() => player.step(1)} />
      <IconButton
        icon={ChevronLast}
        label={t('To the end')}
        title={t('To the end (End)')}
        onClick={() => player.seek(Infinity)}
      />
      <Select
        label={t('Speed')}
        icon={Gauge}
        value={String(speed)}
        options={SPEEDS.map((each) => ({ value: String(each), label: `${each}×` }))}
        onChange={(value) => player.store.setState({ speed: Number(value) })}
      />
      <Position player={player} />
      <IconButton
        icon={ZoomOut}
        label={t('Zoom out')}
        title={t('Zoom out (−)')}
        disabled={!isZoomed}
        onClick={() => player.zoom(2)}
      />
      <IconButton
        icon={ZoomIn}
        label={t('Zoom in')}
        title={t('Zoom in (+, or Ctrl and the wheel)')}
        onClick={() => player.zoom(0.5)}
      />
      <IconButton
        icon={Maximize2}
        label={t('Fit')}
        title={t('Show it all (0)')}
        disabled={!isZoomed}
        onClick={() => player.zoom(Infinity)}
      />
      {children}
    </div>
  )
}
