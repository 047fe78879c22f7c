import { DatabaseZap, Link2, Unlink2 } from 'lucide-react'
import { memo, useState, type ReactNode } from 'react'
import { cacheHitRate, inputTokens } from '#api/context'
import type { Message } from '#api/log'
import {
  compareRequests,
  isAttempt,
  nextRequest,
  type Attempt,
  type Lane,
  type LoggedRequest,
  type RequestChange,
} from '#api/replay'
import { useQuery } from '../../app/queries.ts'
import type { SessionLog } from '../../app/session-log.ts'
import { errorText, fromHost, locale, t } from '../../language/translate.ts'
import { Button, CopyButton } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import { formatCount, formatDuration } from '../../ui/format.ts'
import { Prose } from '../../ui/prose.tsx'
import { Attachments } from '../chat/conversation/content.tsx'
import { formatSpan, gistOf } from './describe.ts'
import { Facts, Fold, Json } from './parts.tsx'

const PAGE_MESSAGES = 30
const ROLES = { user: t('User'), assistant: t('Assistant'), tool: t('Tool result') }

export function MessageView({ message }: { message: Message }): ReactNode {
  return message.content.map((block, index) => {
    if (block.type === 'image') return <Attachments key={index} content={[block]} />
    if (block.type === 'text') return <Prose key={index} text={block.text} />
    const [name, text] = block.type === 'reasoning' ? [t('Reasoning'), block.text] : [block.name, block.arguments]
    return (
      <Fold key={index} name={name} line={text.slice(0, 200)}>
        {() => (block.type === 'reasoning' ? <Prose text={text} /> : <Json text={text} />)}
      </Fold>
    )
  })
}

/** The last of them, and earlier ones on request. */
function Messages({ messages }: { messages: Message[] }): ReactNode {
  const [count, setCount] = useState(PAGE_MESSAGES)
  const first = Math.max(0, messages.length - count)
  return (
    <div>
      {first > 0 && (
        <Button variant="ghost" onClick={() => setCount(count * 3)}>
          {t('Show more of the {first earlier message|earlier messages}', { first })}
        </Button>
      )}
      {messages.slice(first).map((message, index) => (
        <Fold key={first + index} name={ROLES[message.role]} line={gistOf(message)}>
          {() => <MessageView message={message} />}
        </Fold>
      ))}
    </div>
  )
}

function Body({ id, seq }: { id: string; seq: number }): ReactNode {
  const { data, error } = useQuery('replay.request', { id, seq })
  if (!data) return <p className="faint">{error ? errorText(error) : t('Rebuilding it from the log…')}</p>
  const size = t('{count} bytes', { count: new Blob([data.body]).size.toLocaleString(locale) })
  return (
    <>
      <div className="row">
        <span className="grow faint">
          {data.isWire
            ? t('{size}, indented here. A copy is exact.', { size })
            : t('In Bridle’s own form: this provider’s wire format is not rebuilt.')}
        </span>
        <CopyButton text={data.body} label={t('Copy the body')} />
      </div>
      <Json text={data.body} />
    </>
  )
}

function Prefix({
  change,
  attempt,
  previous,
}: {
  change?: RequestChange
  attempt: Attempt
  previous?: Attempt
}): ReactNode {
  if (!change || !previous) return <Callout icon={Link2} title={t('The first request: there is no prefix to reuse')} />
  if (change.broke) {
    return (
      <Callout
        icon={Unlink2}
        tone="warn"
        title={t('The cache prefix broke at {where}', { where: fromHost(change.broke.where) })}
      >
        {change.broke.why.map(fromHost).join(' ')}
      </Callout>
    )
  }
  const [was, now] = [previous.data.usage, attempt.data.usage]
  if (!was || !now || was.cacheRead + was.cacheWrite === 0 || now.cacheRead >= inputTokens(was) / 2) {
    return <Callout icon={Link2} tone="ok" title={t('The prefix is intact: this request extends the one before')} />
  }
  return (
    <Callout icon={DatabaseZap} tone="warn" title={t('The prefix is intact, but the provider’s cache missed')}>
      {t(
        'It reused {cacheRead} of {was} tokens, {time} after the reply before. Caches expire, and are not guaranteed.',
        {
          cacheRead: formatCount(now.cacheRead),
          was: formatCount(inputTokens(was)),
          time: formatDuration(attempt.time - previous.time),
        },
      )}
    </Callout>
  )
}

const branches = new WeakMap<SessionLog, SessionLog>()

function requestOf(log: SessionLog, { seq }: Attempt): LoggedRequest {
  if (!branches.has(log)) branches.set(log, log.branch())
  return nextRequest.copy!(branches.get(log)!.project(nextRequest, seq))
}

/** The request that `attempt` answered. */
export const Request = memo(function Request({
  log,
  lane,
  attempt,
}: {
  log: SessionLog
  lane: Lane
  attempt: Attempt
}): ReactNode {
  const previous = log.events.findLast((event): event is Attempt => event.seq < attempt.seq && isAttempt(event))
  const before = previous && requestOf(log, previous)
  const request = requestOf(log, attempt)
  const change = before && compareRequests(before, request, log.events.slice(previous.seq, attempt.seq))
  const { header, surface } = request
  const old = new Set(before?.surface.messages.slice(change!.kept))
  const added = surface.messages.slice(change?.kept).filter((message) => !old.has(message))
  const { usage, runs } = attempt.data
  const model = header?.model ?? (attempt.type === 'assistant/message' ? attempt.data.message.model : undefined)
  const { at, span } = lane.entries[attempt.seq - lane.first] ?? {}
  const took = span && at! - span.from.at
  return (
    <section className="stack inspector-request" aria-label={t('Request')}>
      <h4>{t('The request of this step')}</h4>
      <Facts
        facts={{
          [t('Model')]: model && [model.id, model.effort].filter(Boolean).join(', '),
          [t('Input')]: usage && formatCount(inputTokens(usage)),
          [t('Cached')]: usage && `${cacheHitRate(usage)}%`,
          [t('Output')]: usage && formatCount(usage.output),
          [t('Cost')]: usage?.cost !== undefined && `$${usage.cost.toFixed(4)}`,
          [t('First token')]: runs[0] && formatSpan(runs[0].gaps[0] ?? 0),
          [t('Took')]: took !== undefined && formatSpan(took),
        }}
      />
      {header ? (
        <Prefix change={change} attempt={attempt} previous={previous} />
      ) : (
        <p className="faint">{t('An imported log has no system prompt or tools, so only the messages are known.')}</p>
      )}
      {previous && (
        <>
          <h4>{added.length > 0 ? t('New since the request before') : t('No new message since the request before')}</h4>
          <Messages messages={added} />
        </>
      )}
      {change && change.removed.length > 0 && (
        <Fold name={t('Taken out')} line={t('{count message|messages}', { count: change.removed.length })}>
          {() => <Messages messages={change.removed} />}
        </Fold>
      )}
      <h4>{t('All that the model was given')}</h4>
      <div>
        {header && (
          <>
            <Fold name={t('System prompt')} line={t('{count character|characters}', { count: header.system.length })}>
              {() => <Prose text={header.system} />}
            </Fold>
            <Fold name={t('Tools')} line={header.tools.map(({ name }) => name).join(', ')}>
              {() => <Json text={JSON.stringify(header.tools)} />}
            </Fold>
          </>
        )}
        <Fold name={t('Messages')} line={t('{count message|messages}', { count: surface.messages.length })}>
          {() => <Messages messages={surface.messages} />}
        </Fold>
        {header && (
          <Fold key={attempt.seq} name={t('Exact body')}>
            {() => <Body id={log.header.id} seq={attempt.seq} />}
          </Fold>
        )}
      </div>
    </section>
  )
})
