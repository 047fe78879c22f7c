import { createContext, use, useEffect, useMemo, type ReactNode } from 'react'
import { create, useStore } from 'zustand'
import { summary, type LiveChunk, type Projection, type SessionSummary } from '#api/log'
import { projectionsInUse, SessionLog } from './session-log.ts'
import { logOf, watchLog } from './state/logs.ts'
import { useSummary } from './state/sessions.ts'
import type { Tab } from './state/tabs.ts'

interface SessionScope {
  log: SessionLog
  /** A past state is being shown: offer nothing that acts on the session. */
  readOnly: boolean
}

export const TabContext = createContext<Tab | undefined>(undefined)
export const SessionContext = createContext<SessionScope | undefined>(undefined)

/** Gives any session's log as it was at one moment. */
export type Past = (log: SessionLog) => SessionLog

/** The moment that each tab is replaying, by the tab's id. */
export const usePasts = create<Record<string, Past | undefined>>(() => ({}))
const PastContext = createContext<Past | undefined>(undefined)

const NO_LOG = new SessionLog({ id: '', cwd: '', preset: '', createdAt: 0 })

/** The tab that a component is drawn in. */
export function useTab(): Tab {
  const tab = use(TabContext)
  if (!tab) throw new Error('This component must be drawn inside a tab.')
  return tab
}

/** Keeps a session's log up to date for as long as the component is mounted. */
function useWatchedLog(sessionId: string | undefined): SessionLog | undefined {
  const header = useSummary(sessionId, (known) => known && logOf(known).header)
  useEffect(() => header && watchLog(header), [header])
  return header && logOf(header)
}

/** Gives its children a session, live or as a replay around them has it, or none while `id` is undefined or still being looked up. */
export function WatchedSession({ id, children }: { id: string | undefined; children: ReactNode }): ReactNode {
  const log = useWatchedLog(id)
  const past = use(PastContext)
  const { store } = log ?? NO_LOG
  const isLoaded = useStore(store, (state) => state.loaded)
  const tail = useStore(store, (state) => (state.error ? undefined : state.tail))
  const shown = log && past && isLoaded ? past(log) : (tail ?? log)
  const scope = useMemo(() => shown && { log: shown, readOnly: past !== undefined }, [shown, past])
  return <SessionContext value={scope}>{children}</SessionContext>
}

/** Gives its children the tab's session, and any other that they watch, at the moment that the tab is replaying. */
export function AsReplayed({ children }: { children: ReactNode }): ReactNode {
  const { id, sessionId } = useTab()
  return (
    <PastContext value={usePasts((pasts) => pasts[id])}>
      <WatchedSession id={sessionId}>{children}</WatchedSession>
    </PastContext>
  )
}

export function useSessionScope(): SessionScope {
  const scope = use(SessionContext)
  if (!scope) throw new Error('This component must be drawn inside a session.')
  return scope
}

/** Whether there is a session around, and all its events have come. */
export function useIsLoaded(): boolean {
  const log = use(SessionContext)?.log ?? NO_LOG
  return useStore(log.store, (state) => state.loaded) && log.start === 0
}

/** Whether only the end of a long session has come so far. */
export function useIsTail(): boolean {
  return (use(SessionContext)?.log.start ?? 0) > 0
}

export function useLogError(): Error | undefined {
  return useStore((use(SessionContext)?.log ?? NO_LOG).store, (state) => state.error)
}

/** Like `useProjection`, for where there may be no session yet, or only its tail. */
export function useOptionalProjection<State>(projection: Projection<State>): State | undefined {
  const log = use(SessionContext)?.log
  const length = useStore((log ?? NO_LOG).store, (state) => state.length)
  projectionsInUse.add(projection)
  return log && (log.start === 0 || projection === summary) ? log.project(projection, length) : undefined
}

/**
 * Folds the surrounding session's log, and renders again on each new event. `projection` must be a constant.
 * Its state may be changed in place, so do not memoise on that state's identity.
 */
export function useProjection<State>(projection: Projection<State>): State {
  const { log } = useSessionScope()
  return log.project(
    projection,
    useStore(log.store, (state) => state.length),
  )
}

export function useSession(): SessionSummary {
  return useProjection(summary)
}

/** Undefined in a new tab, until its first message is sent. */
export function useOptionalSession(): SessionSummary | undefined {
  return useOptionalProjection(summary)
}

/** Picks from the text that is streaming now. `select` must return a value that is stable between changes. */
export function useLive<Value>(select: (live: readonly LiveChunk[]) => Value): Value {
  return useStore(useSessionScope().log.store, (state) => select(state.live))
}
