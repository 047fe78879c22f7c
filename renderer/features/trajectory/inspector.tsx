import { useDeferredValue, useMemo, type ReactNode } from 'react'
import { useStore } from 'zustand'
import { conversation } from '#api/conversation'
import type { SessionEvent } from '#api/log'
import { isAttempt, stepAround, type Entry } from '#api/replay'
import type { SessionLog } from '../../app/session-log.ts'
import { SessionContext } from '../../app/session.tsx'
import { errorText, t } from '../../language/translate.ts'
import { Badge } from '../../ui/status.tsx'
import { Decision } from '../approvals/decision.tsx'
import { ToolBody } from '../chat/conversation/tool-body.tsx'
import { describe, formatSpan, isFailure, kindOf } from './describe.ts'
import { Facts, Fold, Json } from './parts.tsx'
import { entryIn, type Player } from './player.ts'
import { MessageView, Request } from './request.tsx'

const plainConversation = conversation()

function callIdOf({ type, data }: SessionEvent): string | undefined {
  return type === 'tool/result' ? data.message.callId : 'callId' in data ? data.callId : undefined
}

/** `events` hold the call from its reply to its result. */
function Call({ log, callId, events }: { log: SessionLog; callId: string; events: SessionEvent[] }): ReactNode {
  const { items } = events.reduce(plainConversation.apply, plainConversation.init(log.header))
  const item = items.find((each) => each.kind === 'tool' && each.callId === callId)
  if (item?.kind !== 'tool') return null
  const { time, startedAt, result } = item
  const wasAsked = events.some((event) => event.type === 'approval/decided' && event.data.callId === callId)
  return (
    <section className="stack" aria-label={t('Call')}>
      <Facts
        facts={{
          [t('Tool')]: item.name,
          [t('Outcome')]: result ? (result.errorCode ?? t('Done')) : t('Still open'),
          [t('Waited')]: formatSpan((startedAt ?? result?.time ?? time) - time),
          [t('Ran')]: result && startedAt !== undefined && formatSpan(result.time - startedAt),
          [t('Approval')]: !wasAsked && startedAt !== undefined && t('Not needed'),
        }}
      />
      <Decision item={item} />
      <h4>{t('Arguments')}</h4>
      <Json text={item.arguments} />
      {result && (
        <>
          <h4>{t('Result')}</h4>
          <ToolBody item={item} />
          <Fold name={t('As the model got it')}>
            {() => <MessageView message={{ role: 'tool', callId, name: item.name, content: result.content }} />}
          </Fold>
        </>
      )}
    </section>
  )
}

function Details({ log, entry }: { log: SessionLog; entry: Entry }): ReactNode {
  const { event, lane, span } = entry
  const { type, data } = event
  const step = stepAround(lane.events, event.seq)
  const attempts = step.filter(isAttempt)
  const attempt = attempts.find(({ seq }) => seq >= event.seq) ?? attempts.at(-1)
  // A question to the person follows the call that it is about.
  const about =
    type === 'person/asked' ? step.findLast((each) => each.type === 'tool/call' && each.seq < event.seq) : event
  const callId = about && callIdOf(about)
  // A job's call can lie outside any step.
  const isOutside =
    span?.kind === 'tool' && !(step.includes(span.from.event) && (!span.to || step.includes(span.to.event)))
  const around = isOutside ? [span.from.event, ...(span.to ? [span.to.event] : [])] : step
  const [name, line] = describe(event)
  return (
    <>
      <header className="row">
        <h3 data-look={isFailure(event) ? 'failed' : kindOf(event)}>{name}</h3>
        <span className="truncate grow faint">{type !== 'user/message' && type !== 'assistant/message' && line}</span>
        <Badge>{t('Event {seq}', { seq: event.seq })}</Badge>
      </header>
      {(type === 'user/message' || type === 'assistant/message') && <MessageView message={data.message} />}
      {type === 'request/error' && <p>{errorText(data.error)}</p>}
      {callId && <Call log={log} callId={callId} events={around} />}
      {attempt && <Request log={log} lane={lane} attempt={attempt} />}
      <Fold name={t('As it is logged')}>{() => <Json text={JSON.stringify(event)} />}</Fold>
    </>
  )
}

/** The event at the playhead, and the step that it is in. */
export function Inspector({ player }: { player: Player }): ReactNode {
  const entry = useDeferredValue(useStore(player.store, entryIn))
  const members = useStore(player.store, (state) => state.members)
  // A call or a request that is still open gets its end.
  useStore(player.store, ({ size }) => size)
  const log = members.find((member) => member.log.header.id === entry?.lane.id)?.log
  const scope = useMemo(() => log && { log, readOnly: true }, [log])
  return (
    <section className="scrolls stack inspector" aria-label={t('Inspector')} tabIndex={0}>
      <SessionContext value={scope}>{log && entry && <Details log={log} entry={entry} />}</SessionContext>
    </section>
  )
}
