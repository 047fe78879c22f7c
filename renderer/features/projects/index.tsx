import { FolderSearch, FolderX } from 'lucide-react'
import { type ReactNode } from 'react'
import { useConnection } from '../../app/connection.ts'
import type { Feature } from '../../app/feature.ts'
import { useTab } from '../../app/session.tsx'
import { addProjects, loadProjects, useProjects } from '../../app/state/projects.ts'
import { t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import { attempt } from '../../ui/toast.tsx'
import { DropZone } from './drop-zone.tsx'
import { locateProject, pickFolders } from './pick.tsx'
import { ProjectList } from './project-list.tsx'
import './projects.css'

/** A folder goes missing while the person is in another program. */
function lookAgain(): void {
  if (useConnection.getState().client) attempt(loadProjects())
}

function MissingNotice(): ReactNode {
  const { cwd } = useTab()
  const project = useProjects(({ projects }) => projects.find(({ path, missing }) => missing && path === cwd))
  if (!project) return null
  const locate = (
    <Button icon={FolderSearch} onClick={() => attempt(locateProject(project))}>
      {t('Locate…')}
    </Button>
  )
  return (
    <Callout
      icon={FolderX}
      tone="warn"
      title={t('{name} was moved or deleted', { name: project.name })}
      actions={locate}
    >
      {t('Its sessions can be read, and can go on once you say where it is.')}
    </Callout>
  )
}

export default {
  order: 10,
  start: [
    () => window.bridle?.onOpenFolder((path) => attempt(addProjects([path]))),
    () => addEventListener('focus', lookAgain),
  ],
  sidebarMain: [ProjectList],
  overlays: [DropZone],
  aboveComposer: [MissingNotice],
  commands: [{ title: t('Add a project'), keys: ['Mod+O'], run: () => pickFolders() }],
} satisfies Feature
