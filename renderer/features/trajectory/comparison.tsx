import { ArrowLeft, MessageSquare, Square } from 'lucide-react'
import { useMemo, type ReactNode } from 'react'
import { create } from 'zustand'
import { inputTokens } from '#api/context'
import type { Projection, SessionEvent } from '#api/log'
import { IDLE_MS, Lane, Timeline } from '#api/replay'
import { call } from '../../app/connection.ts'
import { useIsLoaded, useLogError, useSession, useSessionScope, WatchedSession } from '../../app/session.tsx'
import { Slot } from '../../app/slot.tsx'
import { useSessions, useStatus } from '../../app/state/sessions.ts'
import { openSession } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { ErrorState, Loading } from '../../ui/empty-state.tsx'
import { formatCost, formatCount } from '../../ui/format.ts'
import { StatusDot } from '../../ui/status.tsx'
import { attempt } from '../../ui/toast.tsx'
import { Conversation } from '../chat/conversation/conversation.tsx'
import { useModelName } from '../models/picker.tsx'
import { formatSpan, isFailure } from './describe.ts'
import { Facts } from './parts.tsx'

/** The session that this one is a fork of. A subagent that inherits its parent's history is not one. */
export const forkedFrom: Projection<string | undefined> = {
  init: () => undefined,
  apply: (from, { type, data }) => (type === 'session/forked' ? (data.child ? undefined : data.from) : from),
}

/** The forks whose Trajectory shows the comparison, by id. */
export const useComparing = create<Record<string, boolean>>(() => ({}))

export const setComparing = (id: string, isOn: boolean): void => useComparing.setState({ [id]: isOn })

function figuresOf(events: SessionEvent[]): Record<string, ReactNode> {
  const usages = events.flatMap(({ type, data }) => (type === 'assistant/message' && data.usage) || [])
  const total = (part: (usage: (typeof usages)[number]) => number): number =>
    usages.reduce((sum, usage) => sum + part(usage), 0)
  const results = events.filter(({ type }) => type === 'tool/result')
  const failed = results.filter(isFailure).length
  const { end, cuts } = new Timeline([new Lane('', events)])
  return {
    [t('Steps')]: events.filter(({ type }) => type === 'assistant/message').length,
    [t('Calls')]: failed > 0 ? t('{count} ({failed} failed)', { count: results.length, failed }) : results.length,
    [t('Tokens')]: formatCount(total((usage) => inputTokens(usage) + usage.output)),
    [t('Cost')]: usages.some(({ cost }) => cost !== undefined) ? formatCost(total(({ cost = 0 }) => cost)) : '–',
    [t('Time')]: formatSpan(end - cuts.length * IDLE_MS),
  }
}

function Run({ name, shared }: { name: string; shared: number }): ReactNode {
  const { events } = useSessionScope().log
  const session = useSession()
  const { id, status, model, length } = session
  const figures = useMemo(() => {
    const first = events.findIndex(({ seq, type }) => seq >= shared && type === 'step/start')
    return figuresOf(first < 0 ? [] : events.slice(first, length))
  }, [events, shared, length])
  return (
    <section className="column" aria-label={name}>
      <header className="comparison-head">
        <div className="row">
          <StatusDot status={useStatus(id)} />
          <h3>{name}</h3>
          <span className="truncate grow faint">{useModelName(model)}</span>
          {status === 'running' && (
            <IconButton
              icon={Square}
              label={t('Stop the {run}', { run: name.toLowerCase() })}
              onClick={() => attempt(call('agents.stop', { id }))}
            />
          )}
          <Button variant="ghost" icon={MessageSquare} onClick={() => openSession(session, { view: 'chat' })}>
            {t('Go on with this')}
          </Button>
        </div>
        <Facts facts={figures} />
      </header>
      <Conversation />
      <div className="comparison-requests">
        <Slot name="aboveComposer" />
      </div>
    </section>
  )
}

function BothRuns({ original, fork }: { original: string; fork: { id: string; events: SessionEvent[] } }): ReactNode {
  const isLoaded = useIsLoaded()
  const logError = useLogError()
  const error = useSessions(({ errors }) => errors[original]) ?? logError
  if (error) return <ErrorState title={t('The original could not be opened')} error={error} />
  if (!isLoaded) return <Loading />
  // The fork has the original's events up to here, and then at most the end of a turn.
  const forked = fork.events.findLastIndex(({ type }) => type === 'session/forked')
  const last = fork.events[forked - 1]
  const shared = last?.type === 'turn/end' && last.data.outcome === 'forked' ? forked - 1 : forked
  return (
    <div className="columns comparison">
      <Run name={t('Original')} shared={shared} />
      <WatchedSession id={fork.id}>
        <Run name={t('Fork')} shared={shared} />
      </WatchedSession>
    </div>
  )
}

/** The surrounding session beside the one that it was forked from. */
export function Comparison({ original }: { original: string }): ReactNode {
  const { header, events } = useSessionScope().log
  return (
    <div className="column trajectory">
      <div className="transport">
        <Button variant="ghost" icon={ArrowLeft} onClick={() => setComparing(header.id, false)}>
          {t('Timeline')}
        </Button>
        <span className="truncate faint">
          {t('The figures count each agent’s own work from the point of the fork.')}
        </span>
      </div>
      <WatchedSession id={original}>
        <BothRuns original={original} fork={{ id: header.id, events }} />
      </WatchedSession>
    </div>
  )
}
