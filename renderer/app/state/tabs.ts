import type { ModelRef, SessionSummary } from '#api/log'
import { useLayout } from './layout.ts'
import { persisted } from './persisted.ts'
import { noteSummaries, useSessions } from './sessions.ts'

/** What was chosen in a new tab. A feature adds its own by declaration merging, and applies it in `prepareSession`. */
export interface NewSessionOptions {
  preset?: string
  model?: ModelRef
  worktree?: { group?: string }
}

export type Side = 'left' | 'right'

export interface Tab {
  id: string
  cwd: string
  /** Absent until the first message is sent. */
  sessionId?: string
  options: NewSessionOptions
  side: Side
  /** The id of a session view; the first by default. */
  view?: string
  /** An event that the view is asked to scroll to. It clears this once it has. */
  seq?: number
  /** A turn ended while the tab was not shown. */
  unread?: boolean
}

interface Tabs {
  tabs: Tab[]
  /** The tab that each side shows. */
  shown: Partial<Record<Side, string>>
  focused: Side
}

export const useTabs = persisted<Tabs>('tabs', { tabs: [], shown: {}, focused: 'left' })

/** The tab that commands and the panels are about. A component inside a tab wants `useTab`. */
export function focusedTab({ tabs, shown, focused }: Tabs = useTabs.getState()): Tab | undefined {
  return tabs.find(({ id }) => id === (shown[focused] ?? shown.left))
}

export const hasFocusedSession = (): boolean => focusedTab()?.sessionId !== undefined

/** Stores `wanted`, after seeing to it that the left side is never empty and that each side shows one of its own. */
function arrange(wanted: Tab[], showId?: string): void {
  const before = useTabs.getState()
  const tabs = wanted.some(({ side }) => side === 'left')
    ? wanted
    : wanted.map((tab): Tab => ({ ...tab, side: 'left' }))
  const pick = (side: Side): string | undefined => {
    const own = tabs.filter((tab) => tab.side === side).map(({ id }) => id)
    const kept = [showId, before.shown[side], before.shown.right].find((id) => id && own.includes(id))
    const place = before.tabs.filter((tab) => tab.side === side).findIndex(({ id }) => id === before.shown[side])
    return kept ?? own[place] ?? own.at(-1)
  }
  const shown = { left: pick('left'), right: pick('right') }
  useTabs.setState({
    tabs: tabs.map((tab) => (tab.unread && tab.id === shown[tab.side] ? { ...tab, unread: undefined } : tab)),
    shown,
    focused: tabs.find(({ id }) => id === showId)?.side ?? (shown.right ? before.focused : 'left'),
  })
  if (showId) useLayout.setState({ page: undefined })
}

export function showTab(id: string): void {
  arrange(useTabs.getState().tabs, id)
}

export function updateTab(id: string, changes: Partial<Tab>): void {
  useTabs.setState(({ tabs }) => ({ tabs: tabs.map((tab) => (tab.id === id ? { ...tab, ...changes } : tab)) }))
}

export function setTabOptions(tab: Tab, options: NewSessionOptions): void {
  updateTab(tab.id, { options: { ...tab.options, ...options } })
}

/** Opens a tab for a new agent. Its session is made when the first message is sent. */
export function newTab(cwd: string, fields: Partial<Tab> = {}): Tab {
  const { tabs, focused } = useTabs.getState()
  const tab = { id: crypto.randomUUID(), cwd, options: {}, side: focused, ...fields }
  arrange([...tabs, tab], tab.id)
  return tab
}

/** Shows the session's tab, and opens one if it has none. */
export function openSession(
  session: SessionSummary,
  { view, side, seq }: Partial<Pick<Tab, 'view' | 'side' | 'seq'>> = {},
): Tab {
  noteSummaries([session])
  const tab =
    useTabs.getState().tabs.find(({ sessionId }) => sessionId === session.id) ??
    newTab(session.cwd, { sessionId: session.id, ...(side && { side }) })
  if (view || seq !== undefined) updateTab(tab.id, { view, seq })
  if (side && side !== tab.side) moveTab(tab.id, side)
  else showTab(tab.id)
  return tab
}

/** The agents go on working. */
export function closeTabs(isClosed: (tab: Tab) => boolean): void {
  arrange(useTabs.getState().tabs.filter((tab) => !isClosed(tab)))
}

/** Puts a tab in front of another, or last. */
export function moveTab(id: string, side: Side, beforeId?: string): void {
  const { tabs } = useTabs.getState()
  const moved = tabs.find((tab) => tab.id === id)
  if (!moved || id === beforeId) return
  const others = tabs.filter((tab) => tab !== moved)
  const place = others.findIndex((tab) => tab.id === beforeId)
  arrange(others.toSpliced(place < 0 ? others.length : place, 0, { ...moved, side }), id)
}

/** Takes a deleted session out of the tabs and the sidebar. */
export function forgetSession(id: string): void {
  closeTabs(({ sessionId }) => sessionId === id)
  useSessions.setState(({ byId: { [id]: _gone, ...byId } }) => ({ byId }))
}

export function markUnreadTabs(): void {
  useSessions.subscribe(({ byId }, before) => {
    const { tabs, shown } = useTabs.getState()
    for (const { id, side, sessionId = '', unread } of tabs) {
      const [was, now] = [before.byId[sessionId], byId[sessionId]]
      const hasEnded = was && now && now.status !== 'running' && (was.status !== now.status || was.tokens < now.tokens)
      if (hasEnded && !unread && shown[side] !== id) updateTab(id, { unread: true })
    }
  })
}

export function moveToOtherSide(tab: Tab): void {
  moveTab(tab.id, tab.side === 'left' ? 'right' : 'left')
}

/** Moves a tab one place along its own side. */
export function shiftTab(tab: Tab, step: number): void {
  const own = useTabs.getState().tabs.filter(({ side }) => side === tab.side)
  const place = Math.max(0, own.indexOf(tab) + step)
  moveTab(tab.id, tab.side, own.filter((other) => other !== tab)[place]?.id)
}

/** The next or previous tab as they stand on the screen, going round. */
export function neighbourOf(tab: Tab, step: number): Tab {
  const ordered = useTabs.getState().tabs.toSorted((a, b) => a.side.localeCompare(b.side))
  return ordered.at((ordered.indexOf(tab) + step) % ordered.length)!
}
