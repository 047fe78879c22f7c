import { Brain, CircleAlert, CircleStop, Info, RotateCw } from 'lucide-react'
import { createElement, memo, type ComponentType, type ReactNode } from 'react'
import type { ConversationItem, EventItem, TextItem, TurnEndItem, UserItem } from '#api/conversation'
import type { LiveChunk, SessionEvent } from '#api/log'
import { call } from '../../../app/connection.ts'
import { useEntries } from '../../../app/feature.ts'
import { useSession, useSessionScope } from '../../../app/session.tsx'
import { Slot } from '../../../app/slot.tsx'
import { useStatus } from '../../../app/state/sessions.ts'
import { errorText, fromHost, t } from '../../../language/translate.ts'
import { Boundary } from '../../../ui/boundary.tsx'
import { Button, CopyButton } from '../../../ui/button.tsx'
import { Callout } from '../../../ui/callout.tsx'
import { formatCount, formatDuration } from '../../../ui/format.ts'
import { Sought } from '../../../ui/lines.tsx'
import { Markdown } from '../../../ui/markdown.tsx'
import { Prose } from '../../../ui/prose.tsx'
import { StatusDot } from '../../../ui/status.tsx'
import { attempt } from '../../../ui/toast.tsx'
import { useNow } from '../../../ui/use-now.ts'
import { Attachments, typedText } from './content.tsx'
import { DisclosureLine, useOpen } from './disclosure.tsx'
import { ToolCard } from './tool-card.tsx'

const PREVIEW_CHARS = 200

function UserMessage({ item }: { item: UserItem }): ReactNode {
  const text = typedText(item.message.content)
  return (
    <article className="chat-user" aria-label={t('You')}>
      <div className="chat-actions">
        <Slot name="messageActions" item={item} />
        <CopyButton text={text} />
      </div>
      <div className="chat-bubble">
        <Prose text={text} />
        <Attachments content={item.message.content} />
      </div>
    </article>
  )
}

function Notice({ item: { key, message } }: { item: UserItem }): ReactNode {
  const [open, toggle] = useOpen(key)
  const text = typedText(message.content)
  return (
    <>
      <DisclosureLine open={open} toggle={toggle}>
        <Info />
        <span className="truncate">{fromHost(message.label) ?? text.slice(0, PREVIEW_CHARS)}</span>
      </DisclosureLine>
      {open && (
        <div className="chat-aside">
          <Prose text={text} />
        </div>
      )}
    </>
  )
}

function Reasoning({ item: { key, text, seq } }: { item: TextItem }): ReactNode {
  const [open, toggle] = useOpen(key)
  const isStreaming = seq < 0
  const preview = isStreaming
    ? text
        .slice(-PREVIEW_CHARS * 5)
        .trim()
        .split(/\n|(?<=[.?!。])\s/)
        .at(-1)
    : text.slice(0, PREVIEW_CHARS)
  return (
    <>
      <DisclosureLine open={open} toggle={toggle}>
        <Brain />
        <span className="chat-line-name">{t('Reasoning')}</span>
        {!open && <span className="truncate faint">{preview}</span>}
      </DisclosureLine>
      {open && (
        <div className="chat-aside">
          <Prose text={text.trim()} />
        </div>
      )}
    </>
  )
}

const STOPS = {
  cancelled: t('Stopped'),
  interrupted: t('Interrupted: Bridle closed during this turn'),
  forked: t('Forked in mid-turn'),
}

function Resume({ label }: { label: string }): ReactNode {
  const { readOnly } = useSessionScope()
  const { id, status } = useSession()
  if (readOnly || status === 'running') return null
  return (
    <Button icon={RotateCw} onClick={() => attempt(call('agents.wake', { id }))}>
      {label}
    </Button>
  )
}

function TurnEnd({ item, isLast }: { item: TurnEndItem; isLast: boolean }): ReactNode {
  const { outcome, error, answer, duration, resumable } = item
  // A turn that began before a tail has no figures yet.
  const isWhole = useSessionScope().log.start <= item.startSeq
  const resume = isLast && resumable && <Resume label={outcome === 'failed' ? t('Try again') : t('Continue')} />
  return (
    <>
      {outcome === 'failed' && (
        <Callout
          icon={CircleAlert}
          tone="danger"
          title={t('The turn failed')}
          actions={
            isLast && (
              <>
                {resume}
                <Slot name="failureActions" item={item} />
              </>
            )
          }
        >
          <span title={error?.code}>{error && errorText(error)}</span>
        </Callout>
      )}
      <div className="row chat-turn-end">
        {outcome !== 'completed' && outcome !== 'failed' && (
          <>
            <CircleStop />
            <span>{STOPS[outcome]}</span>
            {resume}
          </>
        )}
        {outcome === 'completed' && isWhole && (
          <span>{t('Worked for {time}', { time: formatDuration(duration) })}</span>
        )}
        {isWhole && <Slot name="turnFooter" item={item} />}
        {answer && <CopyButton text={answer} label={t('Copy the answer')} />}
      </div>
    </>
  )
}

function FeatureEvent({ item: { event } }: { item: EventItem }): ReactNode {
  return useEntries('eventViews').map((views, key) => {
    const View = views[event.type] as ComponentType<{ event: SessionEvent }> | undefined
    return View && createElement(View, { key, event })
  })
}

function content(item: ConversationItem, isLast: boolean): ReactNode {
  switch (item.kind) {
    case 'user':
      return <UserMessage item={item} />
    case 'notice':
      return <Notice item={item} />
    case 'text':
      return <Markdown text={item.text} />
    case 'reasoning':
      return <Reasoning item={item} />
    case 'tool':
      return <ToolCard item={item} />
    case 'turn-end':
      return <TurnEnd item={item} isLast={isLast} />
    case 'event':
      return <FeatureEvent item={item} />
  }
}

interface ItemRowProps {
  item: ConversationItem
  /** Nothing has been said since. */
  isLast: boolean
  isMarked: boolean
  /** What Find is after, if it is at this row. */
  sought?: string
}

export const ItemRow = memo(function ItemRow({ item, isLast, isMarked, sought }: ItemRowProps): ReactNode {
  return (
    <div className="chat-row" data-kind={item.kind} data-marked={isMarked || undefined} data-found={sought && ''}>
      <Sought value={sought ?? ''}>
        <Boundary>{content(item, isLast)}</Boundary>
      </Sought>
    </div>
  )
})

/** The last line of a running turn. */
export function Activity({
  live,
  since,
  hasOpenCalls,
}: {
  live: readonly LiveChunk[]
  since: number
  hasOpenCalls: boolean
}): ReactNode {
  const { log, readOnly } = useSessionScope()
  const isWaiting = useStatus(readOnly ? undefined : log.header.id) === 'waiting'
  const elapsed = useNow(1000) - since
  const chunk = live.at(-1)
  const doing =
    chunk?.kind === 'tool-call'
      ? t('Preparing {tool} ({count} characters)', {
          tool: chunk.name ?? t('a call'),
          count: formatCount(chunk.text.length),
        })
      : hasOpenCalls
        ? t('Working')
        : chunk?.kind === 'text'
          ? t('Writing')
          : t('Thinking')
  return (
    <div className="row chat-activity">
      <StatusDot status={isWaiting ? 'waiting' : 'running'} />
      {isWaiting ? t('Waiting for you') : doing}
      {!readOnly && elapsed >= 10_000 && <span>{formatDuration(elapsed)}</span>}
    </div>
  )
}
