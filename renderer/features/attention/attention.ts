import { create } from 'zustand'
import type { SessionSummary } from '#api/log'
import { call } from '../../app/connection.ts'
import { descendants, useSessions } from '../../app/state/sessions.ts'
import { focusedTab, openSession, useTabs } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { attempt, toast } from '../../ui/toast.tsx'

/** A goal's next round, or a child's report, starts another turn well within this. */
const SETTLE_MS = 1000

/** Agents that came to rest while the window was in the background. */
const useMissed = create<{ ids: string[] }>(() => ({ ids: [] }))

const waitingIds = (state = useSessions.getState()): string[] => [...new Set(Object.values(state.waiting).flat())]

const summaryOf = async (id: string): Promise<SessionSummary> =>
  useSessions.getState().byId[id] ?? call('sessions.get', { id })

/** Goes round the agents that wait for an answer; when none does, to unread tabs, failures first. */
export async function showNextInNeed(): Promise<void> {
  const waiting = waitingIds()
  const { byId } = useSessions.getState()
  const unread = useTabs.getState().tabs.flatMap(({ unread: isUnread, sessionId }) => (isUnread && sessionId) || [])
  const next =
    waiting[(waiting.indexOf(focusedTab()?.sessionId ?? '') + 1) % waiting.length] ??
    unread.find((id) => byId[id]?.status === 'failed') ??
    unread[0]
  if (next) openSession(await summaryOf(next))
  else toast(t('No agent needs you.'))
}

async function notify(id: string, body: string): Promise<void> {
  if (document.hasFocus() || Notification.permission !== 'granted') return
  const session = await summaryOf(id)
  const notification = new Notification(session.title || 'Bridle', { body })
  notification.onclick = () => {
    ;(window.bridle ?? window).focus()
    openSession(session)
  }
}

function noteIfAtRest(id: string): void {
  const { byId } = useSessions.getState()
  const status = byId[id]?.status
  if (document.hasFocus() || (status !== 'completed' && status !== 'failed')) return
  if (status === 'completed' && descendants(byId, id).some((below) => below.status === 'running')) return
  useMissed.setState(({ ids }) => ({ ids: [...ids, id] }))
  attempt(notify(id, status === 'failed' ? t('Failed') : t('Done')))
}

/** Keeps the badge up to date, and sends notifications while the window is in the background. */
export function watchForNeeds(): void {
  const { title } = document
  const timers = new Map<string, number>()
  let shown = 0
  const showBadge = (): void => {
    const count = new Set([...waitingIds(), ...useMissed.getState().ids]).size
    if (count === shown) return
    shown = count
    if (window.bridle) window.bridle.setBadge(count)
    else document.title = count > 0 ? `(${count}) ${title}` : title
  }
  useMissed.subscribe(showBadge)
  window.addEventListener('focus', () => useMissed.setState({ ids: [] }))
  useSessions.subscribe((now, before) => {
    const known = waitingIds(before)
    for (const id of waitingIds(now)) if (!known.includes(id)) attempt(notify(id, t('Waiting for you')))
    for (const { id, parentId, status, tokens } of Object.values(now.byId)) {
      const was = before.byId[id]
      // A short turn may begin and end between two updates, and then only its tokens show.
      if (parentId || !was || status === 'running' || (was.status === status && was.tokens === tokens)) continue
      clearTimeout(timers.get(id))
      timers.set(id, window.setTimeout(noteIfAtRest, SETTLE_MS, id))
    }
    showBadge()
  })
  showBadge()
}
