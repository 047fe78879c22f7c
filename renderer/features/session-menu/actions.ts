import type { SessionSummary } from '#api/log'
import { call } from '../../app/connection.ts'
import { closeTabs, openSession } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { confirm } from '../../ui/dialog.tsx'
import { toast } from '../../ui/toast.tsx'

export async function forkSession({ id }: SessionSummary): Promise<void> {
  openSession(await call('sessions.fork', { id }))
}

export async function setArchived(session: SessionSummary, archived: boolean): Promise<void> {
  await call('sessions.archive', { id: session.id, archived })
  if (!archived) return
  closeTabs(({ sessionId }) => sessionId === session.id)
  toast(t('The session was archived.'), { action: { label: t('Undo'), run: () => setArchived(session, false) } })
}

export async function deleteSession({ id, title }: SessionSummary): Promise<void> {
  const confirmed = await confirm({
    title: t('Delete “{title}”?', { title: title || t('New agent') }),
    description: t(
      'Its conversation, subagents and attachments are erased for good. The files of the project stay as they are, and so does any worktree that holds work.',
    ),
    action: t('Delete'),
    danger: true,
  })
  if (confirmed) await call('sessions.delete', { id })
}
