import { ChevronRight, Columns2, Ellipsis, FolderMinus, FolderPlus, FolderSearch, Plus } from 'lucide-react'
import { memo, type ReactNode } from 'react'
import type { Project } from '#api/endpoints/workspace'
import { call } from '../../app/connection.ts'
import { entriesOf, sessionMenuOf } from '../../app/feature.ts'
import { Slot } from '../../app/slot.tsx'
import { useLayout } from '../../app/state/layout.ts'
import { persisted } from '../../app/state/persisted.ts'
import { addProjects, loadProjects, useProjects } from '../../app/state/projects.ts'
import { useSessions, useStatus, useSummary, useTitle } from '../../app/state/sessions.ts'
import { closeTabs, focusedTab, newTab, openSession, useTabs } from '../../app/state/tabs.ts'
import { errorText, t } from '../../language/translate.ts'
import { IconButton, ListButton } from '../../ui/button.tsx'
import { formatAge } from '../../ui/format.ts'
import { ContextMenu, Menu, type MenuEntry } from '../../ui/menu.tsx'
import { Badge, StatusDot } from '../../ui/status.tsx'
import { attempt, toast } from '../../ui/toast.tsx'
import { useNow } from '../../ui/use-now.ts'
import { locateProject, pickFolders } from './pick.tsx'
import { useProjectSessions } from './use-project-sessions.ts'

const useCollapsed = persisted<Record<string, boolean>>('collapsedProjects', {})

function sessionMenu(id: string): MenuEntry[] {
  const session = useSessions.getState().byId[id]
  if (!session) return []
  return [
    { label: t('Open to the side'), icon: Columns2, run: () => openSession(session, { side: 'right' }) },
    'separator',
    ...sessionMenuOf(session),
  ]
}

async function removeProject({ path, name }: Project): Promise<void> {
  await call('projects.remove', { path })
  closeTabs(({ cwd }) => cwd === path)
  await loadProjects()
  toast(t('Removed {name} from the list. Its files and sessions are kept.', { name }), {
    action: { label: t('Undo'), run: () => addProjects([path]) },
  })
}

function projectMenu(project: Project): MenuEntry[] {
  return [
    project.missing
      ? { label: t('Locate…'), icon: FolderSearch, run: () => locateProject(project) }
      : { label: t('New agent'), icon: Plus, run: () => newTab(project.path) },
    'separator',
    ...entriesOf('projectMenu').flatMap((items) => items(project)),
    'separator',
    { label: t('Remove from the list'), icon: FolderMinus, run: () => removeProject(project) },
  ]
}

const SessionRow = memo(function SessionRow({ id, now }: { id: string; now: number }): ReactNode {
  const title = useTitle(id)
  const status = useStatus(id)
  const age = useSummary(id, (session) => session && formatAge(now - session.updatedAt))
  const isFocused = useTabs((state) => focusedTab(state)?.sessionId === id)
  const isUnread = useTabs(({ tabs }) => tabs.some((tab) => tab.sessionId === id && tab.unread))
  const isCovered = useLayout(({ page }) => page !== undefined)
  return (
    <ContextMenu items={() => sessionMenu(id)}>
      <li className="tree-row">
        <ListButton
          aria-current={isFocused && !isCovered}
          title={title}
          onClick={() => openSession(useSessions.getState().byId[id]!)}
        >
          <StatusDot status={status} />
          <span className="grow truncate">{title}</span>
          <Slot name="sessionMarks" sessionId={id} />
          <span className="tree-row-note">
            {isUnread ? <span className="unread" role="img" aria-label={t('Unread')} /> : age}
          </span>
        </ListButton>
        <span className="tree-row-actions">
          <Menu items={() => sessionMenu(id)}>
            <IconButton icon={Ellipsis} label={t('Session actions')} />
          </Menu>
        </span>
      </li>
    </ContextMenu>
  )
})

function SessionList({ project }: { project: Project }): ReactNode {
  const { ids, error, showMore } = useProjectSessions(project.path)
  const now = useNow(60_000)
  return (
    <ul
      className="session-list"
      aria-label={t('Sessions in {name}', { name: project.name })}
      aria-busy={!ids && !error}
    >
      {ids?.map((id) => (
        <SessionRow key={id} id={id} now={now} />
      ))}
      {(error ?? ids?.length === 0) && (
        <li className="sidebar-note">{error ? errorText(error) : t('No sessions yet')}</li>
      )}
      {showMore && (
        <li>
          <ListButton className="faint" icon={Ellipsis} onClick={showMore}>
            {t('Show more')}
          </ListButton>
        </li>
      )}
    </ul>
  )
}

function ProjectRow({ project }: { project: Project }): ReactNode {
  const { path, name } = project
  const isOpen = useCollapsed((collapsed) => !collapsed[path])
  return (
    <li>
      <ContextMenu items={() => projectMenu(project)}>
        <div className="tree-row project-row">
          <ListButton aria-expanded={isOpen} title={path} onClick={() => useCollapsed.setState({ [path]: isOpen })}>
            <ChevronRight className="chevron" />
            <span className="truncate">{name}</span>
            {project.missing && <Badge tone="warn">{t('Missing')}</Badge>}
          </ListButton>
          <span className="tree-row-actions">
            <Menu items={() => projectMenu(project)}>
              <IconButton icon={Ellipsis} label={t('Actions for {name}', { name })} />
            </Menu>
            <IconButton icon={Plus} label={t('New agent in {name}', { name })} onClick={() => newTab(path)} />
          </span>
        </div>
      </ContextMenu>
      {isOpen && <SessionList project={project} />}
    </li>
  )
}

export function ProjectList(): ReactNode {
  const projects = useProjects((state) => state.projects)
  return (
    <section className="projects" aria-label={t('Projects')}>
      <header className="row">
        <h2 className="grow">{t('Projects')}</h2>
        <IconButton icon={FolderPlus} label={t('Add a project')} onClick={() => attempt(pickFolders())} />
      </header>
      {projects.length === 0 && <p className="sidebar-note">{t('Drop a folder anywhere in this window.')}</p>}
      <ul>
        {projects.map((project) => (
          <ProjectRow key={project.path} project={project} />
        ))}
      </ul>
    </section>
  )
}
