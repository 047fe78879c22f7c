import { useMemo, useState, type ReactNode } from 'react'
import type { Preview } from '#api/endpoints/worktrees'
import { useQuery } from '../../app/queries.ts'
import { fromHost, t } from '../../language/translate.ts'
import { DiffBrowser } from '../changes/diff-browser.tsx'
import { firstInTree } from '../changes/file-tree.tsx'

export function Files({ branch, preview: { files, version } }: { branch: string; preview: Preview }): ReactNode {
  const [chosen, setChosen] = useState<string>()
  const listed = useMemo(
    () =>
      files.map(({ path, status, count, conflict }) => ({
        path,
        status,
        ...count,
        warning: conflict && t('In conflict: {conflict}.', { conflict: fromHost(conflict) }),
      })),
    [files],
  )
  const path =
    files.find((each) => each.path === chosen)?.path ?? files.find((each) => each.conflict)?.path ?? firstInTree(listed)
  const { data: hunks, error } = useQuery('worktrees.diff', path ? { branch, version, path } : undefined)
  if (!path) return null
  const { count = { added: 0, removed: 0, note: t('A binary file') } } = files.find((each) => each.path === path)!
  return (
    <div className="worktree-files">
      <DiffBrowser
        files={listed}
        selected={path}
        onSelect={setChosen}
        diff={hunks && { hunks, ...count }}
        error={error}
      />
    </div>
  )
}
