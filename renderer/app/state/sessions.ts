import { useEffect } from 'react'
import { create } from 'zustand'
import type { SessionSummary } from '#api/log'
import { t } from '../../language/translate.ts'
import type { Status } from '../../ui/status.tsx'
import { call, onConnect, subscribe } from '../connection.ts'

interface Sessions {
  /** Every summary that the window has met, kept up to date. */
  byId: Record<string, SessionSummary>
  errors: Record<string, Error>
  /** For each feature that can wait on the person, the sessions in which it does. */
  waiting: Record<string, string[]>
}

export const useSessions = create<Sessions>(() => ({ byId: {}, errors: {}, waiting: {} }))

export function noteSummaries(summaries: SessionSummary[]): void {
  useSessions.setState((state) => {
    const byId = { ...state.byId }
    for (const summary of summaries) {
      if (summary.updatedAt >= (byId[summary.id]?.updatedAt ?? 0)) byId[summary.id] = summary
    }
    return { byId }
  })
}

const lookingUp = new Set<string>()

function lookUp(id: string): void {
  if (lookingUp.has(id)) return
  lookingUp.add(id)
  call('sessions.get', { id })
    .finally(() => lookingUp.delete(id))
    .then(
      (summary) => noteSummaries([summary]),
      (error: Error) => useSessions.setState(({ errors }) => ({ errors: { ...errors, [id]: error } })),
    )
}

export function followSessions(): void {
  subscribe('sessions.changes', {}, noteSummaries)
  onConnect(() => {
    const { byId, errors } = useSessions.getState()
    useSessions.setState({ errors: {} })
    const running = Object.values(byId).filter(({ status }) => status === 'running')
    for (const id of [...Object.keys(errors), ...running.map((summary) => summary.id)]) lookUp(id)
  })
}

/** Picks from any session's summary, which is fetched if the window has not met it. No log is loaded. */
export function useSummary<Value>(
  id: string | undefined,
  select: (summary: SessionSummary | undefined) => Value,
): Value {
  useEffect(() => {
    if (id && !useSessions.getState().byId[id]) lookUp(id)
  }, [id])
  return useSessions(({ byId }) => select(id ? byId[id] : undefined))
}

/** Marks these sessions as waiting for the person, in place of those that `source` named before. */
export function setWaiting(source: string, sessionIds: string[]): void {
  useSessions.setState(({ waiting }) => ({ waiting: { ...waiting, [source]: sessionIds } }))
}

const STATUSES: Record<SessionSummary['status'], Status> = {
  new: 'idle',
  forked: 'idle',
  running: 'running',
  completed: 'done',
  failed: 'failed',
  cancelled: 'stopped',
  interrupted: 'stopped',
}

export function useStatus(id: string | undefined): Status {
  const isWaiting = useSessions(({ waiting }) => Object.values(waiting).some((ids) => ids.includes(id ?? '')))
  const status = useSummary(id, (summary) => STATUSES[summary?.status ?? 'new'])
  const isAtWorkBelow = useSessions(
    ({ byId }) => !!id && descendants(byId, id).some((below) => below.status === 'running'),
  )
  return isWaiting ? 'waiting' : isAtWorkBelow ? 'running' : status
}

export function useTitle(id: string | undefined): string {
  return useSummary(id, (summary) => summary?.title || t('New agent'))
}

const childrenByParent = new WeakMap<Sessions['byId'], Map<string | undefined, SessionSummary[]>>()

/** The sessions below this one, as far as the window has met them. It meets each that is at work. */
export function descendants(byId: Sessions['byId'], id: string): SessionSummary[] {
  if (!childrenByParent.has(byId))
    childrenByParent.set(
      byId,
      Map.groupBy(Object.values(byId), ({ parentId }) => parentId),
    )
  return (childrenByParent.get(byId)!.get(id) ?? []).flatMap((child) => [child, ...descendants(byId, child.id)])
}
