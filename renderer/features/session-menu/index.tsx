import { Archive, ArchiveRestore, GitFork, Pencil, Trash2 } from 'lucide-react'
import type { SessionSummary } from '#api/log'
import type { Feature } from '../../app/feature.ts'
import { useSessions } from '../../app/state/sessions.ts'
import { focusedTab, hasFocusedSession as when } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { showDialog } from '../../ui/dialog.tsx'
import type { MenuItem } from '../../ui/menu.tsx'
import { deleteSession, forkSession, setArchived } from './actions.ts'
import { ArchivedDialog, RenameDialog } from './dialogs.tsx'

const rename = (session: SessionSummary): void =>
  showDialog((close) => <RenameDialog session={session} close={close} />)

function sessionMenu(session: SessionSummary): MenuItem[] {
  const { archived, parentId } = session
  const items: MenuItem[] = [
    { label: t('Rename…'), icon: Pencil, run: () => rename(session) },
    { label: t('Fork'), icon: GitFork, run: () => forkSession(session) },
  ]
  // A subagent comes and goes with the session that started it.
  if (parentId) return items
  return [
    ...items,
    {
      label: archived ? t('Restore') : t('Archive'),
      icon: archived ? ArchiveRestore : Archive,
      run: () => setArchived(session, !archived),
    },
    { label: t('Delete…'), icon: Trash2, danger: true, run: () => deleteSession(session) },
  ]
}

const onFocused = (act: (session: SessionSummary) => unknown) => (): unknown => {
  const session = useSessions.getState().byId[focusedTab()?.sessionId ?? '']
  return session && act(session)
}

export default {
  order: 30,
  sessionMenu: [sessionMenu],
  projectMenu: [
    ({ path }) => [
      {
        label: t('Archived sessions…'),
        icon: Archive,
        run: () => showDialog((close) => <ArchivedDialog cwd={path} close={close} />),
      },
    ],
  ],
  commands: [
    { title: t('Rename session'), menu: 'agent', keys: ['F2'], when, run: onFocused(rename) },
    { title: t('Fork session'), menu: 'agent', when, run: onFocused(forkSession) },
    { title: t('Archive session'), menu: 'agent', when, run: onFocused((session) => setArchived(session, true)) },
    { title: t('Delete session'), menu: 'agent', when, run: onFocused(deleteSession) },
  ],
} satisfies Feature
