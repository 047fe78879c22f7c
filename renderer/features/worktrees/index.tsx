import { Columns3, GitBranch, GitBranchPlus, GitMerge, Trash2 } from 'lucide-react'
import { lazy, type ReactNode } from 'react'
import type { SessionSummary } from '#api/log'
import { call } from '../../app/connection.ts'
import type { Feature } from '../../app/feature.ts'
import { useSession, useSessionScope } from '../../app/session.tsx'
import { currentFolder } from '../../app/state/projects.ts'
import { useSummary } from '../../app/state/sessions.ts'
import { newTab } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Menu, type MenuItem } from '../../ui/menu.tsx'
import { remove, review, shortName, showWorktrees } from './actions.ts'
import { Rivals, sendToRivals, WorktreeControls } from './new-tab.tsx'
import './worktrees.css'

const newAgent = (project: string): unknown => newTab(project, { options: { worktree: {} } })

const inProject = (run: (project: string) => unknown) => (): unknown => {
  const project = currentFolder()
  return project && run(project)
}

async function compare(project: string, branch: string): Promise<void> {
  const { worktrees } = await call('worktrees.list', { project })
  showWorktrees(project, worktrees.find((each) => each.branch === branch)?.group)
}

function sessionMenu({ cwd, worktree }: SessionSummary): MenuItem[] {
  if (!worktree) return []
  return [
    { label: t('Bring back…'), icon: GitMerge, run: () => review(worktree.branch) },
    { label: t('Compare worktrees'), icon: Columns3, run: () => compare(cwd, worktree.branch) },
    { label: t('Remove worktree…'), icon: Trash2, run: () => remove(worktree.branch) },
  ]
}

function WorktreeActions(): ReactNode {
  const session = useSession()
  const { readOnly } = useSessionScope()
  const { worktree } = session
  if (!worktree || readOnly) return null
  return (
    <>
      <Menu items={[{ heading: worktree.branch }, ...sessionMenu(session)]}>
        <Button
          className="select"
          variant="ghost"
          icon={GitBranch}
          title={worktree.cwd}
          aria-label={t('Worktree: {branch}', { branch: shortName(worktree.branch) })}
        >
          <span className="truncate">{shortName(worktree.branch)}</span>
        </Button>
      </Menu>
      <Button icon={GitMerge} onClick={() => review(worktree.branch)}>
        {t('Bring back…')}
      </Button>
    </>
  )
}

function Mark({ sessionId }: { sessionId: string }): ReactNode {
  const isInWorktree = useSummary(sessionId, (session) => !!session?.worktree)
  return isInWorktree && <GitBranch className="faint" role="img" aria-label={t('In a worktree')} />
}

export default {
  order: 60,
  pages: [{ id: 'worktrees', title: t('Worktrees'), icon: GitBranch, Component: lazy(() => import('./page.tsx')) }],
  commands: [
    { title: t('New agent in a worktree'), run: inProject(newAgent) },
    { title: t('Worktrees'), run: inProject(showWorktrees) },
  ],
  projectMenu: [
    ({ path }) => [
      { label: t('New agent in a worktree'), icon: GitBranchPlus, run: () => newAgent(path) },
      { label: t('Worktrees'), icon: GitBranch, run: () => showWorktrees(path) },
    ],
  ],
  sessionMenu: [sessionMenu],
  sessionMarks: [Mark],
  sessionActions: [WorktreeActions],
  composerTop: [Rivals],
  composerControls: [WorktreeControls],
  send: [sendToRivals],
} satisfies Feature
