import { attempt } from '../ui/toast.tsx'
import { onConnect, stayConnected, subscribe } from './connection.ts'
import { entriesOf } from './feature.ts'
import { runShortcut } from './shortcuts.ts'
import { dropOrphanedDrafts } from './state/drafts.ts'
import { useLayout } from './state/layout.ts'
import { persistedStoresLoaded } from './state/persisted.ts'
import { loadProjects } from './state/projects.ts'
import { followSessions } from './state/sessions.ts'
import { forgetSession, markUnreadTabs } from './state/tabs.ts'

/** Resolves once there is enough to draw the window as it was left. */
export async function start(): Promise<void> {
  void stayConnected()
  followSessions()
  subscribe('sessions.deletions', {}, (ids) => ids.forEach(forgetSession))
  markUnreadTabs()
  dropOrphanedDrafts()
  useLayout.subscribe(({ theme }) => (document.documentElement.dataset.theme = theme))
  await Promise.all([persistedStoresLoaded(), new Promise((resolve) => onConnect(() => resolve(loadProjects())))])
  addEventListener('keydown', runShortcut)
  for (const run of entriesOf('start')) attempt(Promise.resolve().then(run))
}
