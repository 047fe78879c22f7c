import { Columns2, FileIcon, Info, Rows2, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { FileDiff } from '#api/changes'
import { fromHost, t } from '../../language/translate.ts'
import { IconButton } from '../../ui/button.tsx'
import { DiffStat } from '../../ui/diff-view.tsx'
import { EmptyState, ErrorState, Loading } from '../../ui/empty-state.tsx'
import type { MenuItem } from '../../ui/menu.tsx'
import { DiffLines, type DiffExtras } from './diff-lines.tsx'
import { FileTree, type ListedFile } from './file-tree.tsx'
import { useDiffLayout } from './state.ts'
import './changes.css'

interface DiffBrowserProps extends DiffExtras {
  files: ListedFile[]
  /** A path. `firstInTree` gives the one to start with. */
  selected: string
  onSelect(path: string): void
  menuOf?(path: string): MenuItem[]
  /** Of the selected file. Absent while it loads. */
  diff?: FileDiff
  error?: unknown
  fileActions?: ReactNode
  /** Drawn above the lines. */
  children?: ReactNode
}

function Note({ text, isWarning }: { text?: string; isWarning?: boolean }): ReactNode {
  if (!text) return null
  return (
    <p className="row review-note" data-warning={isWarning}>
      {isWarning ? <TriangleAlert /> : <Info />}
      {text}
    </p>
  )
}

/** A tree of files beside the diff of one. It fills a flex column, and knows nothing of sessions. */
export function DiffBrowser(props: DiffBrowserProps): ReactNode {
  const { files, selected, onSelect, menuOf, diff, error, fileActions, children, ...extras } = props
  const { isSplit } = useDiffLayout()
  const file = files.find(({ path }) => path === selected)

  function body(): ReactNode {
    if (error) return <ErrorState error={error} />
    if (!diff) return <Loading />
    if (diff.hunks.length === 0)
      return (
        <EmptyState icon={FileIcon} title={t('No lines to show')}>
          {t('{reason}.', {
            reason:
              fromHost(diff.note) ?? (file?.status === 'changed' ? t('Its contents are the same') : t('An empty file')),
          })}
        </EmptyState>
      )
    // A file that is all new or all gone has only one side.
    const hasSides = isSplit && file?.status !== 'added' && file?.status !== 'removed'
    return (
      <>
        <Note text={fromHost(diff.note)} />
        <DiffLines key={`${hasSides} ${selected}`} path={selected} hunks={diff.hunks} isSplit={hasSides} {...extras} />
      </>
    )
  }

  return (
    <div className="review">
      <nav className="review-files">
        <FileTree files={files} selected={selected} onSelect={onSelect} menuOf={menuOf} />
      </nav>
      <section className="review-file" aria-label={selected}>
        <header className="row">
          <span className="truncate mono" title={selected}>
            {selected}
          </span>
          <span className="grow">{diff && <DiffStat {...diff} />}</span>
          {fileActions}
          <IconButton
            icon={isSplit ? Rows2 : Columns2}
            label={isSplit ? t('Show a unified diff') : t('Show a split diff')}
            onClick={() => useDiffLayout.setState({ isSplit: !isSplit })}
          />
        </header>
        <Note text={file?.warning} isWarning />
        {children}
        {body()}
      </section>
    </div>
  )
}
