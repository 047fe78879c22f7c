import { ArrowDown, ArrowUp, MessageSquare } from 'lucide-react'
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState, type ReactElement, type ReactNode } from 'react'
import { Virtualizer, type VirtualizerHandle } from 'virtua'
import { conversation, textItems, type Conversation as State, type ConversationItem } from '#api/conversation'
import type { EventType, LiveChunk, Projection } from '#api/log'
import { useEntries } from '../../../app/feature.ts'
import type { SessionLog } from '../../../app/session-log.ts'
import { useLive, useProjection, useSession, useSessionScope } from '../../../app/session.tsx'
import { t } from '../../../language/translate.ts'
import { Button } from '../../../ui/button.tsx'
import { EmptyState } from '../../../ui/empty-state.tsx'
import { FindBar } from './find-bar.tsx'
import { Activity, ItemRow } from './rows.tsx'
import { useFollow } from './use-follow.ts'
import './conversation.css'

const projections = new Map<string, Projection<State>>()

/** One for each set of events that the features draw. */
function useConversationProjection(): Projection<State> {
  const types = useEntries('eventViews').flatMap(Object.keys) as EventType[]
  const key = types.join()
  if (!projections.has(key)) projections.set(key, conversation(types))
  return projections.get(key)!
}

/** A replay draws only these last rows until more are asked for: a virtual list takes several frames to settle. */
const REPLAY_ROWS = 24

/** The first row in view, for each log that was left scrolled up. */
const leftAt = new WeakMap<SessionLog, number>()

function streamingItems(reply: number, live: readonly LiveChunk[]): ConversationItem[] {
  return live.flatMap(({ stream, kind, text }) =>
    kind === 'text' || kind === 'reasoning'
      ? textItems(reply, Number(stream.split(':')[1]), { kind, text, seq: -1, time: 0 })
      : [],
  )
}

interface ConversationProps {
  /** The seq of an event whose row is to be scrolled to and marked. */
  reveal?: number
  onRevealed?(): void
  /** Shows the Find bar. A new `round` gives it the focus again. */
  find?: { round: number; close(): void }
}

function Rows({ state, reveal, onRevealed, find }: ConversationProps & { state: State }): ReactNode {
  const { log, readOnly } = useSessionScope()
  const scroller = useRef<HTMLDivElement>(null)
  const list = useRef<VirtualizerHandle>(null)
  const { isFollowing, follow, release } = useFollow(scroller, !leftAt.has(log) && reveal === undefined)
  const [markedSeq, setMarkedSeq] = useState<number>()
  const [found, setFound] = useState<{ key: string; sought: string }>()
  const live = useLive((chunks) => chunks)
  const isRunning = useSession().status === 'running'
  const items = state.items.concat(streamingItems(state.replies, live))
  const drawnStart = useRef(log.start)
  // oxlint-disable-next-line react/refs -- the list must be told in the very render in which a tail gives way to its log
  const hasGrownAtStart = drawnStart.current > log.start
  useLayoutEffect(() => void (drawnStart.current = log.start))
  const lastOwn = items.findLastIndex(({ kind }) => kind !== 'event' && kind !== 'tool')

  useLayoutEffect(() => {
    const index = leftAt.get(log)
    if (index !== undefined) list.current?.scrollToIndex(index)
  }, [log])
  useEffect(() => {
    if (isFollowing) leftAt.delete(log)
  }, [log, isFollowing])

  // A replay shows what has just happened, wherever the person had scrolled to.
  const moment = readOnly ? log.store.getState().length : undefined
  const showMoment = useEffectEvent(() => isFollowing || follow())
  useEffect(() => {
    if (moment !== undefined) showMoment()
  }, [moment])
  const [unfolded, setUnfolded] = useState<number>()
  const isBrief = moment !== undefined && moment !== unfolded
  const earlier = Math.max(0, items.length - REPLAY_ROWS)
  const showEarlier = (): void => {
    release()
    setUnfolded(moment)
    requestAnimationFrame(() => list.current?.scrollToIndex(earlier, { align: 'center' }))
  }
  const row = (item: ConversationItem, index: number): ReactElement => (
    <ItemRow
      key={item.key}
      item={item}
      isLast={index >= lastOwn}
      isMarked={item.seq === markedSeq}
      sought={find && item.key === found?.key ? found.sought : undefined}
    />
  )
  const showFound = (index: number, sought: string): void => {
    setFound(items[index] && { key: items[index].key, sought })
    if (index < 0) return
    release()
    list.current?.scrollToIndex(index, { align: 'center' })
  }

  const goTo = useEffectEvent((seq: number) => {
    const target = state.items.findLast((item) => item.seq <= seq)?.seq
    release()
    list.current!.scrollToIndex(
      Math.max(
        0,
        state.items.findIndex((item) => item.seq === target),
      ),
      { align: 'center' },
    )
    setMarkedSeq(target)
    onRevealed?.()
  })
  const due = reveal !== undefined && log.start === 0 && reveal < log.store.getState().length ? reveal : undefined
  useEffect(() => {
    if (due === undefined) return undefined
    // The list knows its own size only after its first frame.
    const frame = requestAnimationFrame(() => goTo(due))
    return () => cancelAnimationFrame(frame)
  }, [due])

  return (
    <div className="column">
      {find && <FindBar {...find} items={state.items} scroller={scroller} current={found?.key} onShow={showFound} />}
      <div
        ref={scroller}
        className="chat"
        role="log"
        aria-label={t('Conversation')}
        aria-busy={isRunning}
        aria-live="off"
        tabIndex={0}
      >
        <div className="chat-column">
          {isBrief && earlier > 0 && (
            <Button variant="ghost" icon={ArrowUp} onClick={showEarlier}>
              {t('Show what came before')}
            </Button>
          )}
          {isBrief ? (
            items.slice(earlier).map((item, index) => row(item, earlier + index))
          ) : (
            <Virtualizer
              ref={list}
              scrollRef={scroller}
              data={items}
              shift={hasGrownAtStart}
              bufferSize={400}
              onScroll={(offset) => isFollowing || leftAt.set(log, list.current!.findItemIndex(offset))}
            >
              {row}
            </Virtualizer>
          )}
          {isRunning && <Activity live={live} since={state.turn.time} hasOpenCalls={state.openCalls.size > 0} />}
        </div>
      </div>
      <span className="visually-hidden" role="status">
        {isRunning ? t('The agent is working') : t('The agent is idle')}
      </span>
      {!isFollowing && (
        <Button className="chat-latest" icon={ArrowDown} onClick={follow}>
          {t('Latest')}
        </Button>
      )}
    </div>
  )
}

/** The surrounding session's conversation, live or as it was. */
export function Conversation(props: ConversationProps): ReactNode {
  const state = useProjection(useConversationProjection())
  const { id, status } = useSession()
  if (state.items.length > 0 || status === 'running') return <Rows key={id} state={state} {...props} />
  return (
    <div className="column fades-in">
      <EmptyState icon={MessageSquare} title={t('No messages yet')}>
        {t('What the agent says and does will appear here.')}
      </EmptyState>
    </div>
  )
}
