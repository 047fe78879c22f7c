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
import { Button, CopyButton } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import { formatCount, formatCounted, formatDuration } from '../../ui/format.ts'
import { Prose } from '../../ui/prose.tsx'
import { Attachments } from '../chat/conversation/content.tsx'
import { formatSpan, gistOf } from './describe.ts'
import { Facts, Fold, Json } from './parts.tsx'

const PAGE_MESSAGES = 30
const ROLES = { user: 'User', assistant: 'Assistant', tool: 'Tool result' }

export function MessageView({ message }: { message: Message }): ReactNode {
  return message.content.map((block, index) => {
    if (block.type === 'image') return <Attachments key={index} content={[block]} />
    if (block.type === 'text') return <Prose key={index} text={block.text} />
    const [name, text] = block.type === 'reasoning' ? ['Reasoning', block.text] : [block.name, block.arguments]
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
          Show more of the {formatCounted(first, 'earlier message')}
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
  if (!data) return <p className="faint">{error?.message ?? 'Rebuilding it from the log…'}</p>
  const size = `${new Blob([data.body]).size.toLocaleString('en')} bytes`
  return (
    <>
      <div className="row">
        <span className="grow faint">
          {data.isWire
            ? `${size}, indented here. A copy is exact.`
            : 'In Bridle’s own form: this provider’s wire format is not rebuilt.'}
        </span>
        <CopyButton text={data.body} label="Copy the body" />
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
  if (!change || !previous) return <Callout icon={Link2} title="The first request: there is no prefix to reuse" />
  if (change.broke) {
    return (
      <Callout icon={Unlink2} tone="warn" title={`The cache prefix broke at ${change.broke.where}`}>
        {change.broke.why.join(' ')}
      </Callout>
    )
  }
  const [was, now] = [previous.data.usage, attempt.data.usage]
  if (!was || !now || was.cacheRead + was.cacheWrite === 0 || now.cacheRead >= inputTokens(was) / 2) {
    return <Callout icon={Link2} tone="ok" title="The prefix is intact: this request extends the one before" />
  }
  return (
    <Callout icon={DatabaseZap} tone="warn" title="The prefix is intact, but the provider’s cache missed">
      It reused {formatCount(now.cacheRead)} of {formatCount(inputTokens(was))} tokens,{' '}
      {formatDuration(attempt.time - previous.time)} after the reply before. Caches expire, and are not guaranteed.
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
    <section className="stack inspector-request" aria-label="Request">
      <h4>The request of this step</h4>
      <Facts
        facts={{
          Model: model && [model.id, model.effort].filter(Boolean).join(', '),
          Input: usage && formatCount(inputTokens(usage)),
          Cached: usage && `${cacheHitRate(usage)}%`,
          Output: usage && formatCount(usage.output),
          Cost: usage?.cost !== undefined && `$${usage.cost.toFixed(4)}`,
          'First token': runs[0] && formatSpan(runs[0].gaps[0] ?? 0),
          Took: took !== undefined && formatSpan(took),
        }}
      />
      {header ? (
        <Prefix change={change} attempt={attempt} previous={previous} />
      ) : (
        <p className="faint">An imported log has no system prompt or tools, so only the messages are known.</p>
      )}
      {previous && (
        <>
          <h4>{added.length > 0 ? 'New since the request before' : 'No new message since the request before'}</h4>
          <Messages messages={added} />
        </>
      )}
      {change && change.removed.length > 0 && (
        <Fold name="Taken out" line={formatCounted(change.removed.length, 'message')}>
          {() => <Messages messages={change.removed} />}
        </Fold>
      )}
      <h4>All that the model was given</h4>
      <div>
        {header && (
          <>
            <Fold name="System prompt" line={formatCounted(header.system.length, 'character')}>
              {() => <Prose text={header.system} />}
            </Fold>
            <Fold name="Tools" line={header.tools.map(({ name }) => name).join(', ')}>
              {() => <Json text={JSON.stringify(header.tools)} />}
            </Fold>
          </>
        )}
        <Fold name="Messages" line={formatCounted(surface.messages.length, 'message')}>
          {() => <Messages messages={surface.messages} />}
        </Fold>
        {header && (
          <Fold key={attempt.seq} name="Exact body">
            {() => <Body id={log.header.id} seq={attempt.seq} />}
          </Fold>
        )}
      </div>
    </section>
  )
})
