import { createElement, lazy } from 'react'
import { create } from 'zustand'
import { call } from '../../app/connection.ts'
import { openPage } from '../../app/state/layout.ts'
import { persisted } from '../../app/state/persisted.ts'
import { language, t } from '../../language/translate.ts'
import { confirm, showDialog } from '../../ui/dialog.tsx'
import { toast } from '../../ui/toast.tsx'

const BringBackDialog = lazy(() => import('./bring-back-dialog.tsx'))

/** What the page shows: a project's worktrees, or those of one comparison. */
export const useShown = persisted<{ project?: string; group?: string }>('worktrees', {})

/** Counts this window's changes to worktrees, so that the page reads them again. */
export const useChanges = create(() => 0)

export const changed = (): void => useChanges.setState((count) => count + 1)

export const shortName = (branch: string): string => branch.split('/')[1] ?? branch

export function showWorktrees(project: string, group?: string): void {
  useShown.setState({ project, group })
  openPage('worktrees')
}

export function review(branch: string): void {
  showDialog((close) => createElement(BringBackDialog, { branch, close }))
}

export async function undo(branch: string): Promise<void> {
  await call('worktrees.undo', { branch }).finally(changed)
  toast(t('The work was taken out again. It is still in its worktree.'))
}

export async function remove(branch: string): Promise<void> {
  const { files, commits, nested, version } = await call('worktrees.preview', { branch })
  const lost = [
    files.length > 0 && t('changes to {count file|files} that you have not brought back', { count: files.length }),
    commits > 0 && t('{commits commit|commits} on no other branch', { commits }),
    nested.length > 0 && t('all that is in {nested}', { nested: nested.join(', ') }),
  ].filter((loss) => loss !== false)
  const loss =
    lost.length > 0
      ? t('You lose {work}, for good.', { work: new Intl.ListFormat(language).format(lost) })
      : t('It holds no work that you lack.')
  const confirmed = await confirm({
    title: t('Remove the worktree {branch}?', { branch: shortName(branch) }),
    description: t('{loss} Its folder goes, ignored files included, and its branch. The conversation stays.', { loss }),
    action: lost.length > 0 ? t('Discard and remove') : t('Remove'),
    danger: true,
  })
  if (!confirmed) return
  await call('worktrees.remove', { branch, discard: version }).finally(changed)
  toast(t('The worktree was removed.'))
}
