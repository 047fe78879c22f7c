import { ChartGantt, Columns2, FileDiff, GitFork, MessageSquare, ScanSearch } from 'lucide-react'
import { lazy, useCallback, useEffect, useLayoutEffect, useRef, useState, type ReactNode } from 'react'
import { useStore } from 'zustand'
import type { Entry } from '#api/replay'
import { ViewSwitch } from '../../app/frame/view-switch.tsx'
import type { SessionLog } from '../../app/session-log.ts'
import { AsReplayed, usePasts, useProjection, useSessionScope, useTab } from '../../app/session.tsx'
import { updateTab } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { Boundary } from '../../ui/boundary.tsx'
import { Button } from '../../ui/button.tsx'
import { EmptyState, Loading } from '../../ui/empty-state.tsx'
import { Conversation } from '../chat/conversation/conversation.tsx'
import { Comparison, forkedFrom, setComparing, useComparing } from './comparison.tsx'
import { EventList } from './event-list.tsx'
import { ForkDialog } from './fork-dialog.tsx'
import { Inspector } from './inspector.tsx'
import { entryIn, Player } from './player.ts'
import { TimelineView } from './timeline-view.tsx'
import { onReplayKey, Transport } from './transport.tsx'
import './trajectory.css'

/** Kept, so that the playhead is where it was left. */
const players = new WeakMap<SessionLog, Player>()

function playerOf(log: SessionLog): Player {
  if (!players.has(log)) players.set(log, new Player(log))
  return players.get(log)!
}

function TabInspector(): ReactNode {
  return <Inspector player={playerOf(useSessionScope().log)} />
}

const STAGES = [
  { id: 'conversation', title: t('Conversation'), icon: MessageSquare, Component: Conversation },
  { id: 'inspector', title: t('Inspector'), icon: ScanSearch, Component: TabInspector },
  { id: 'files', title: t('Changes'), icon: FileDiff, Component: lazy(() => import('../changes/changes-view.tsx')) },
]

function Replay({ player, isFork }: { player: Player; isFork: boolean }): ReactNode {
  const tab = useTab()
  const root = useRef<HTMLDivElement>(null)
  const [stageId, setStageId] = useState(tab.seq === undefined ? 'conversation' : 'inspector')
  const [forking, setForking] = useState<Entry>()
  const isPast = useStore(player.store, ({ clock }) => clock !== undefined)
  const stage = STAGES.find(({ id }) => id === stageId)!

  useEffect(() => player.watch(), [player])
  useEffect(() => root.current!.querySelector<HTMLElement>('[role=listbox]')!.focus(), [])
  useEffect(
    () =>
      player.store.subscribe(({ isPlaying }, before) => {
        if (isPlaying && !before.isPlaying) setStageId((id) => (id === 'inspector' ? 'conversation' : id))
      }),
    [player],
  )
  useLayoutEffect(() => {
    usePasts.setState({ [tab.id]: isPast ? player.past : undefined })
    return () => usePasts.setState({ [tab.id]: undefined })
  }, [tab.id, player, isPast])

  useEffect(() => {
    if (tab.seq === undefined) return
    player.show(player.store.getState().timeline.lanes[0]?.entries[tab.seq])
    updateTab(tab.id, { seq: undefined })
  }, [tab.id, tab.seq, player])

  const pick = useCallback(
    (entry: Entry) => {
      player.show(entry)
      setStageId((id) => (id === 'files' ? id : 'inspector'))
    },
    [player],
  )
  const fork = (): void => {
    player.pause()
    setForking(entryIn(player.store.getState()))
  }

  return (
    // oxlint-disable-next-line jsx-a11y/no-static-element-interactions -- it hears the keys of all that is inside
    <div ref={root} className="column trajectory" tabIndex={-1} onKeyDown={(event) => onReplayKey(player, event)}>
      <Transport player={player}>
        {isFork && (
          <Button
            icon={Columns2}
            title={t('Compare with the original')}
            onClick={() => setComparing(tab.sessionId!, true)}
          >
            {t('Compare')}
          </Button>
        )}
        <Button icon={GitFork} title={t('Take the step at the playhead again, in a copy')} onClick={fork}>
          {t('Fork here')}
        </Button>
      </Transport>
      <TimelineView player={player} onInspect={() => setStageId('inspector')} />
      <div className="columns trajectory-body">
        <EventList player={player} onPick={pick} />
        <section className="column" aria-label={t('At the playhead')}>
          <div className="view-bar">
            <ViewSwitch label={t('Show')} views={STAGES} current={stage} onChange={setStageId} />
          </div>
          <Boundary key={stage.id} loading={<Loading />}>
            {stage.id === 'inspector' ? (
              <stage.Component />
            ) : (
              <AsReplayed>
                <stage.Component />
              </AsReplayed>
            )}
          </Boundary>
        </section>
      </div>
      {forking && <ForkDialog entry={forking} onClose={() => setForking(undefined)} />}
    </div>
  )
}

export default function Trajectory(): ReactNode {
  const { log } = useSessionScope()
  const original = useProjection(forkedFrom)
  const isComparing = useComparing((comparing) => comparing[log.header.id])
  if (original && isComparing) return <Comparison original={original} />
  if (log.events.some(({ type }) => type === 'step/start')) {
    return <Replay player={playerOf(log)} isFork={original !== undefined} />
  }
  return (
    <EmptyState icon={ChartGantt} title={t('Nothing to replay yet')}>
      {t('Once the agent has taken a step, you can play it back, look into each request, and fork from any point.')}
    </EmptyState>
  )
}
