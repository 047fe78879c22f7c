import { ListFilter, Network } from 'lucide-react'
import { memo, useEffect, useId, useLayoutEffect, useRef, useState, type ReactNode } from 'react'
import { useStore } from 'zustand'
import { clockOf, countUntil, type Entry } from '#api/replay'
import { t } from '../../language/translate.ts'
import { Select } from '../../ui/menu.tsx'
import { describe, formatClock, formatSpan, isFailure, kindOf } from './describe.ts'
import { SHOWN, type Filter } from './filter.ts'
import { clockIn, type Player } from './player.ts'

const ROW_HEIGHT = 26
const SPARE_ROWS = 6
const TYPING_MS = 120

interface RowProps {
  id: string
  entry: Entry
  index: number
  count: number
  agent?: string
  state: 'past' | 'current' | 'future'
  onPick(entry: Entry): void
}

const Row = memo(function Row({ id, entry, index, count, agent, state, onPick }: RowProps): ReactNode {
  const { at, event, span } = entry
  const [name, line] = describe(event)
  return (
    // oxlint-disable-next-line jsx-a11y/click-events-have-key-events -- the list has the focus, and takes the keys
    <div
      id={id}
      className="row event-row"
      role="option"
      aria-selected={state === 'current'}
      aria-posinset={index + 1}
      aria-setsize={count}
      data-state={state}
      style={{ top: index * ROW_HEIGHT }}
      onClick={() => onPick(entry)}
    >
      <span className="event-figure">{formatClock(at)}</span>
      <span className="event-name" data-look={isFailure(event) ? 'failed' : kindOf(event)}>
        {name}
      </span>
      <span className="truncate grow">{line}</span>
      {agent && <span className="badge truncate event-agent">{agent}</span>}
      {span?.to === entry && span.kind !== 'waiting' && (
        <span className="event-figure">{formatSpan(at - span.from.at)}</span>
      )}
    </div>
  )
})

function Filters({ player }: { player: Player }): ReactNode {
  const filter = useStore(player.store, (state) => state.filter)
  const members = useStore(player.store, (state) => state.members)
  const [text, setText] = useState(filter.text)
  useEffect(() => {
    const timer = text === filter.text ? undefined : setTimeout(() => player.setFilter({ text }), TYPING_MS)
    return () => clearTimeout(timer)
  }, [player, text, filter.text])
  return (
    <div className="view-bar event-filters">
      <input
        type="search"
        className="grow"
        aria-label={t('Search the events')}
        placeholder={t('Search the events')}
        value={text}
        onChange={({ target }) => setText(target.value)}
        onKeyDown={({ key, shiftKey }) => key === 'Enter' && player.step(shiftKey ? -1 : 1)}
      />
      <Select
        label={t('Show')}
        icon={ListFilter}
        value={filter.shown}
        options={Object.entries(SHOWN).map(([value, label]) => ({ value: value as Filter['shown'], label }))}
        onChange={(shown) => player.setFilter({ shown })}
      />
      {members.length > 1 && (
        <Select
          label={t('Agents')}
          icon={Network}
          value={filter.lane}
          options={[
            { value: '', label: t('All') },
            ...members.map(({ log, name }) => ({ value: log.header.id, label: name })),
          ]}
          onChange={(lane) => player.setFilter({ lane })}
        />
      )}
    </div>
  )
}

/** The rows have one height, so a seek draws the right ones at once, with nothing to measure. */
export function EventList({ player, onPick }: { player: Player; onPick(entry: Entry): void }): ReactNode {
  const id = useId()
  const list = useRef<HTMLDivElement>(null)
  const rows = useStore(player.store, (state) => state.rows)
  const members = useStore(player.store, (state) => state.members)
  const current = useStore(player.store, (state) => countUntil(state.rows, clockIn(state), clockOf) - 1)
  const filter = useStore(player.store, (state) => state.filter)
  const [height, setHeight] = useState(0)
  const [scroll, setScroll] = useState({ top: 0, current: -2, filter, height })

  if (scroll.current !== current || scroll.filter !== filter || scroll.height !== height) {
    const wanted = current * ROW_HEIGHT
    const nearest = Math.min(wanted, Math.max(scroll.top, wanted + ROW_HEIGHT - height))
    const top = Math.abs(nearest - scroll.top) > height / 2 ? wanted - height / 2 : nearest
    setScroll({ top: Math.max(0, Math.min(top, rows.length * ROW_HEIGHT - height)), current, filter, height })
  }
  useLayoutEffect(() => {
    if (Math.abs(list.current!.scrollTop - scroll.top) > 1) list.current!.scrollTop = scroll.top
    // oxlint-disable-next-line react-hooks/exhaustive-deps -- the person's own scrolling must be left alone
  }, [scroll.current, scroll.filter, scroll.height])
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => setHeight(list.current?.clientHeight ?? 0))
    observer.observe(list.current!)
    return () => observer.disconnect()
  }, [])

  const first = Math.max(0, Math.floor(scroll.top / ROW_HEIGHT) - SPARE_ROWS)
  const shown = rows.slice(first, first + Math.ceil(height / ROW_HEIGHT) + 2 * SPARE_ROWS)
  return (
    <section className="column event-list" aria-label={t('Events')}>
      <Filters player={player} />
      <div
        ref={list}
        className="event-rows"
        role="listbox"
        tabIndex={0}
        aria-label={t('Events')}
        aria-activedescendant={current < 0 ? undefined : `${id}-${current}`}
        onScroll={({ currentTarget: { scrollTop } }) => setScroll((before) => ({ ...before, top: scrollTop }))}
      >
        <div style={{ height: rows.length * ROW_HEIGHT }}>
          {shown.map((entry, offset) => {
            const index = first + offset
            return (
              <Row
                key={index % (shown.length + 1)}
                id={`${id}-${index}`}
                entry={entry}
                index={index}
                count={rows.length}
                agent={members.find(({ log, depth }) => depth > 0 && log.header.id === entry.lane.id)?.name}
                state={index === current ? 'current' : index < current ? 'past' : 'future'}
                onPick={onPick}
              />
            )
          })}
        </div>
        {rows.length === 0 && <p className="faint event-none">{t('No event matches.')}</p>}
      </div>
      <footer className="row event-legend">
        <span className="grow truncate" role="status">
          {t('{count event|events}', { count: rows.length })}
        </span>
        {(['input', 'model', 'tool', 'waiting'] as const).map((look) => (
          <span key={look} data-look={look}>
            {SHOWN[look]}
          </span>
        ))}
      </footer>
    </section>
  )
}
