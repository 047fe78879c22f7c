import type { SessionHeader } from '#api/log'
import { subscribe } from '../connection.ts'
import { SessionLog } from '../session-log.ts'
import { useSessions } from './sessions.ts'

/** Logs that nothing shows are kept up to this many, so that going back to a tab fetches only what is new. */
const MAX_IDLE_LOGS = 12
/** A log that is longer than this opens on its last events, and the rest comes behind them. */
const LONG_LOG = 2000
const TAIL_EVENTS = 400

interface Entry {
  log: SessionLog
  watchers: number
  stop?: () => void
}

const entries = new Map<string, Entry>()

/** A session that has moved has another header, and so is loaded again. */
const keyOf = ({ id, cwd }: SessionHeader): string => `${id} ${cwd}`

function entryOf(header: SessionHeader): Entry {
  const { id, cwd, preset, createdAt, parentId, worktree } = header
  const key = keyOf(header)
  if (!entries.has(key))
    entries.set(key, { log: new SessionLog({ id, cwd, preset, createdAt, parentId, worktree }), watchers: 0 })
  return entries.get(key)!
}

export function logOf(header: SessionHeader): SessionLog {
  return entryOf(header).log
}

function follow(log: SessionLog, onSettled?: () => void): () => void {
  let isFirst = true
  return subscribe(
    'sessions.watch',
    () => {
      isFirst = true
      return { id: log.header.id, from: log.start + log.events.length }
    },
    (update) => {
      log.append(update, isFirst)
      if (update.more) return
      isFirst = false
      onSettled?.()
    },
    (error) => {
      log.store.setState({ error })
      onSettled?.()
    },
  )
}

function followTailFirst(log: SessionLog): () => void {
  const known = useSessions.getState().byId[log.header.id]
  if (log.store.getState().loaded || !(known && known.length > LONG_LOG)) return follow(log)
  const tail = SessionLog.tail(known, TAIL_EVENTS)
  let stopRest: (() => void) | undefined
  const stopTail = follow(tail, () => {
    if (stopRest) return
    if (tail.store.getState().loaded) log.store.setState({ tail })
    // Once the tail has been drawn.
    const idle = requestIdleCallback(() => (stopRest = follow(log, stopTail)), { timeout: 300 })
    stopRest = () => cancelIdleCallback(idle)
  })
  return () => {
    stopTail()
    stopRest?.()
  }
}

/** Only a log that something shows is streamed. Returns the function that lets go of it. */
export function watchLog(header: SessionHeader): () => void {
  const entry = entryOf(header)
  if (entry.watchers++ === 0) entry.stop = followTailFirst(entry.log)
  return () => {
    if (--entry.watchers > 0) return
    entry.stop?.()
    entries.delete(keyOf(header))
    entries.set(keyOf(header), entry)
    const idle = [...entries].filter(([, { watchers, stop }]) => watchers === 0 && stop)
    for (const [id] of idle.slice(0, -MAX_IDLE_LOGS)) entries.delete(id)
  }
}
