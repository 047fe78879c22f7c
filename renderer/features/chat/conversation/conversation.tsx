import { ArrowDown, MessageSquare } from 'lucide-react'
import { useEffect, useLayoutEffect, useRef, type ReactNode } from 'react'
import { Virtualizer, type VirtualizerHandle } from 'virtua'
import { conversation, textItems, type Conversation as State, type ConversationItem } from '#api/conversation'
import type { EventType, LiveChunk, Projection } from '#api/log'
import { entriesOf } from '../../../app/feature.ts'
import type { SessionLog } from '../../../app/session-log.ts'
import { useLive, useProjection, useSession, useSessionScope } from '../../../app/session.tsx'
import { Button } from '../../../ui/button.tsx'
import { EmptyState } from '../../../ui/empty-state.tsx'
import { Activity, ItemRow } from './rows.tsx'
import { useFollow } from './use-follow.ts'
import './conversation.css'

let projection: Projection<State> | undefined

/** Made on first use, once the features have said which of their events they draw. */
function conversationProjection(): Projection<State> {
  return (projection ??= conversation(entriesOf('eventViews').flatMap(Object.keys) as EventType[]))
}

/** The first row in view, for each log that was left scrolled up. */
const leftAt = new WeakMap<SessionLog, number>()

function streamingItems(reply: number, live: readonly LiveChunk[]): ConversationItem[] {
  return live.flatMap(({ stream, kind, text }) =>
    kind === 'text' || kind === 'reasoning'
      ? textItems(reply, Number(stream.split(':')[1]), { kind, text, seq: -1, time: 0 })
      : [],
  )
}

function Rows({ state }: { state: State }): ReactNode {
  const { log } = useSessionScope()
  const scroller = useRef<HTMLDivElement>(null)
  const list = useRef<VirtualizerHandle>(null)
  const { isFollowing, follow } = useFollow(scroller, !leftAt.has(log))
  const live = useLive((chunks) => chunks)
  const isRunning = useSession().status === 'running'
  const items = state.items.concat(streamingItems(state.replies, live))

  useLayoutEffect(() => {
    const index = leftAt.get(log)
    if (index !== undefined) list.current!.scrollToIndex(index)
  }, [log])
  useEffect(() => {
    if (isFollowing) leftAt.delete(log)
  }, [log, isFollowing])

  return (
    <div className="column">
      <div
        ref={scroller}
        className="chat"
        role="log"
        aria-label="Conversation"
        aria-busy={isRunning}
        aria-live="off"
        tabIndex={0}
      >
        <div className="chat-column">
          <Virtualizer
            ref={list}
            scrollRef={scroller}
            data={items}
            bufferSize={400}
            onScroll={(offset) => isFollowing || leftAt.set(log, list.current!.findItemIndex(offset))}
          >
            {(item, index) => <ItemRow key={item.key} item={item} isLast={index === items.length - 1} />}
          </Virtualizer>
          {isRunning && <Activity live={live} since={state.turn.time} hasOpenCalls={state.openCalls.size > 0} />}
        </div>
      </div>
      <span className="visually-hidden" role="status">
        {isRunning ? 'The agent is working' : 'The agent is idle'}
      </span>
      {!isFollowing && (
        <Button className="chat-latest" icon={ArrowDown} onClick={follow}>
          Latest
        </Button>
      )}
    </div>
  )
}

/** The surrounding session's conversation, live or as it was. */
export function Conversation(): ReactNode {
  const state = useProjection(conversationProjection())
  const { id, status } = useSession()
  if (state.items.length > 0 || status === 'running') return <Rows key={id} state={state} />
  return (
    <div className="column fades-in">
      <EmptyState icon={MessageSquare} title="No messages yet">
        What the agent says and does will appear here.
      </EmptyState>
    </div>
  )
}
