import type { Restored } from '#api/changes'
import type { SessionSummary } from '#api/log'
import { call } from '../../app/connection.ts'
import { noteSummaries } from '../../app/state/sessions.ts'
import { closeTabs, openSession, updateTab, useTabs, type Tab } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { toast } from '../../ui/toast.tsx'

const NAMED_FAILURES = 3

export function reportFailures({ failed }: Restored): void {
  if (failed.length === 0) return
  const named = failed.slice(0, NAMED_FAILURES).map(({ path, reason }) => `${path}: ${reason}`)
  toast(t('{count file|files} not restored. {named}', { count: failed.length, named: named.join(' ') }), {
    tone: 'danger',
  })
}

/** Says what happened to the files, and offers to take it back. */
export function announce(id: string, say: (what: string) => string, restored: Restored): void {
  const { seq, paths, failed } = restored
  reportFailures(restored)
  if (seq !== undefined && paths.length > 0) {
    const what = paths.length === 1 ? paths[0]! : t('{count file|files}', { count: paths.length })
    toast(say(what), { action: { label: t('Undo'), run: () => undo(id, seq) } })
  } else if (failed.length === 0) toast(t('The files are that way already.'))
}

export async function undo(id: string, seq: number): Promise<void> {
  announce(id, (what) => t('Put back {what}.', { what }), await call('rewind.undo', { id, seq }))
}

/** Shows a session in the tab of the one that it stands in for. */
export function replaceSession(oldId: string, session: SessionSummary): Tab {
  noteSummaries([session])
  const tab = useTabs.getState().tabs.find(({ sessionId }) => sessionId === oldId)
  closeTabs(({ sessionId }) => sessionId === session.id)
  if (tab) updateTab(tab.id, { sessionId: session.id, view: undefined })
  return openSession(session)
}

export async function undoConversation(id: string): Promise<void> {
  const result = await call('rewind.undoConversation', { id })
  replaceSession(id, result.session)
  reportFailures(result)
}
