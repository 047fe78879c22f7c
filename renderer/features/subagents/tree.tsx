import { ChevronRight, Square } from 'lucide-react'
import { memo, use, useState, type KeyboardEvent, type ReactNode } from 'react'
import { activity, children, type Child } from '#api/team'
import { call } from '../../app/connection.ts'
import {
  TabContext,
  useIsLoaded,
  useProjection,
  useSession,
  useSessionScope,
  WatchedSession,
} from '../../app/session.tsx'
import { openSession } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { IconButton } from '../../ui/button.tsx'
import { formatCost, formatCount, formatDuration } from '../../ui/format.ts'
import { PanelSection } from '../../ui/panel-section.tsx'
import { StatusDot } from '../../ui/status.tsx'
import { attempt } from '../../ui/toast.tsx'
import { useNow } from '../../ui/use-now.ts'
import { useFrozenTime, useNodeState } from './node-state.ts'
import './tree.css'

/** Children beyond these are folded away, and their logs are not loaded. */
const SHOWN_WORKING = 24
const SHOWN_SETTLED = 12

function Ticking({ from }: { from: number }): ReactNode {
  return formatDuration(Math.max(0, useNow(1000) - from))
}

function TimeWorked(): ReactNode {
  const { workedMs, since } = useProjection(activity)
  const frozen = useFrozenTime()
  if (since === undefined) return formatDuration(workedMs)
  return frozen ? formatDuration(workedMs + frozen - since) : <Ticking from={since - workedMs} />
}

/** One agent: a button that opens it in a tab, and one that stops it. */
export function AgentRow({ child }: { child?: Child }): ReactNode {
  const session = useSession()
  const { status, line } = useNodeState(child?.end)
  const { readOnly } = useSessionScope()
  const isCurrent = use(TabContext)?.sessionId === session.id
  const name = session.title || t('New agent')
  return (
    <div className="agent-row" data-status={status} aria-current={isCurrent || undefined}>
      <button
        className="agent-open"
        title={t('{name}\n{line}\nAlt-click opens it at the side', { name, line })}
        onClick={({ altKey }) => openSession(session, altKey ? { side: 'right' } : {})}
      >
        <StatusDot status={status} />
        <span className="row agent-heading">
          <span className="truncate grow agent-name">{name}</span>
          <span className="agent-figure">
            <TimeWorked />
          </span>
        </span>
        <span className="row agent-detail">
          <span className="truncate grow agent-line">{line}</span>
          <span className="agent-figure">
            {session.tokens > 0 && formatCount(session.tokens)}
            {session.cost > 0 && ` · ${formatCost(session.cost)}`}
          </span>
        </span>
      </button>
      {(status === 'running' || status === 'waiting') && !readOnly && (
        <IconButton
          className="agent-stop"
          icon={Square}
          label={t('Stop {name}', { name })}
          onClick={() => attempt(call('agents.stop', { id: session.id }))}
        />
      )}
    </div>
  )
}

/** Draws `children` inside the child's session once its log has come. */
export function InChild({ child, children: inside }: { child: Child; children: ReactNode }): ReactNode {
  return (
    <WatchedSession id={child.id}>
      <WhenLoaded fallback={<div className="agent-row agent-unloaded truncate faint">{child.name}</div>}>
        {inside}
      </WhenLoaded>
    </WatchedSession>
  )
}

function WhenLoaded({ fallback, children: inside }: { fallback?: ReactNode; children: ReactNode }): ReactNode {
  return useIsLoaded() ? inside : fallback
}

const Limb = memo(function Limb({ child }: { child: Child }): ReactNode {
  return (
    <li aria-label={child.name}>
      <InChild child={child}>
        <Branch child={child} />
      </InChild>
    </li>
  )
})

/** Every failure, the oldest that are still working (the rest are queued behind them) and the newest others. */
function worthShowing(all: readonly Child[]): readonly Child[] {
  const working = all.filter(({ end }) => !end).slice(0, SHOWN_WORKING)
  const recent = all.filter(({ end }) => end).slice(-SHOWN_SETTLED)
  return all.filter((child) => child.end?.outcome === 'failed' || working.includes(child) || recent.includes(child))
}

function Branch({ child }: { child?: Child }): ReactNode {
  const all = useProjection(children)
  const [showsAll, setShowsAll] = useState(false)
  const shown = showsAll ? all : worthShowing(all)
  return (
    <>
      <AgentRow child={child} />
      {all.length > 0 && (
        <ul>
          {shown.length < all.length && (
            <li>
              <button className="list-button agent-more" onClick={() => setShowsAll(true)}>
                <ChevronRight /> {t('{count} more', { count: all.length - shown.length })}
              </button>
            </li>
          )}
          {shown.map((each) => (
            <Limb key={each.id} child={each} />
          ))}
        </ul>
      )}
    </>
  )
}

/** The whole tree is shown, from whichever of its agents the tab holds. */
function FromRoot(): ReactNode {
  const { parentId } = useSession()
  if (!parentId) return <Branch />
  return (
    <WatchedSession id={parentId}>
      <WhenLoaded>
        <FromRoot />
      </WhenLoaded>
    </WatchedSession>
  )
}

function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key]
  if (!step) return
  event.preventDefault()
  const rows = [...event.currentTarget.querySelectorAll<HTMLElement>('.agent-open, .agent-more')]
  rows[rows.findIndex((row) => row.parentElement!.contains(document.activeElement)) + step]?.focus()
}

export function AgentTree(): ReactNode {
  return (
    <PanelSection title={t('Agents')}>
      <div className="agent-tree" onKeyDown={moveFocus}>
        <FromRoot />
      </div>
    </PanelSection>
  )
}
