import { FolderTree } from 'lucide-react'
import { lazy, type ReactNode } from 'react'
import { fileHistory } from '#api/changes'
import type { Feature } from '../../app/feature.ts'
import { useProjection, useSession } from '../../app/session.tsx'
import { openPage } from '../../app/state/layout.ts'
import { persisted } from '../../app/state/persisted.ts'
import { focusedTab, updateTab } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'

const FileBrowser = lazy(() => import('./file-browser.tsx'))

const useBrowsed = persisted('browsedProject', { cwd: '' })

function SessionFiles(): ReactNode {
  const { cwd, worktree } = useSession()
  const folder = worktree?.cwd ?? cwd
  return <FileBrowser key={folder} cwd={folder} version={useProjection(fileHistory).batches.length} />
}

function ProjectFiles(): ReactNode {
  const { cwd } = useBrowsed()
  return <FileBrowser key={cwd} cwd={cwd} />
}

function browse(cwd: string): void {
  useBrowsed.setState({ cwd })
  openPage('files')
}

function toggleFiles(): void {
  const tab = focusedTab()
  if (tab?.sessionId) updateTab(tab.id, { view: tab.view === 'files' ? undefined : 'files' })
  else if (tab) browse(tab.cwd)
}

const FILES = { id: 'files', title: t('Files'), icon: FolderTree }

export default {
  order: 65,
  sessionViews: [{ ...FILES, Component: SessionFiles }],
  pages: [{ ...FILES, Component: ProjectFiles }],
  projectMenu: [
    ({ path, missing }) => [{ label: t('Files'), icon: FolderTree, disabled: missing, run: () => browse(path) }],
  ],
  commands: [{ title: t('Show or hide files'), menu: 'view', keys: ['Mod+Shift+E'], run: toggleFiles }],
} satisfies Feature
