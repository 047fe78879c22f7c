import { FileDiff, GitCommitHorizontal, TriangleAlert, Undo2 } from 'lucide-react'
import { useMemo, useState, type ReactNode } from 'react'
import { fileHistory, netChanges, type ChangedFile } from '#api/changes'
import type { Input } from '#api/contract'
import { describeError } from '#api/log'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { useProjection, useSession, useSessionScope, useTab } from '../../app/session.tsx'
import { openSession } from '../../app/state/tabs.ts'
import { errorText, t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { confirm, showDialog } from '../../ui/dialog.tsx'
import { DiffStat } from '../../ui/diff-view.tsx'
import { EmptyState } from '../../ui/empty-state.tsx'
import { Select } from '../../ui/menu.tsx'
import { attempt } from '../../ui/toast.tsx'
import { fileMenu } from '../files/menu.ts'
import { announce } from '../rewind/actions.ts'
import { addComment, Adrift, CommentBar, CommentBox, keyOf, useComments } from './comments.tsx'
import { CommitDialog } from './commit-dialog.tsx'
import { DiffBrowser } from './diff-browser.tsx'

import { firstInTree, type ListedFile } from './file-tree.tsx'
import { useShownTurns } from './state.ts'

/** Counting lines means comparing each file, so a change of thousands is counted in part. */
const COUNTED_FILES = 500
const UNSURE = t(
  'This changed while another agent’s command or a background job ran, so it may not be this agent’s work.',
)

async function revert(request: Input<'changes.revert'>): Promise<void> {
  try {
    announce(
      request.id,
      (what) =>
        request.hunk === undefined ? t('Reverted {what}.', { what }) : t('Reverted a hunk of {what}.', { what }),
      await call('changes.revert', request),
    )
  } catch (error) {
    if (describeError(error).code !== 'CHANGED_SINCE') throw error
    const description = t('{problem} Reverting replaces all of those later edits. You can undo it.', {
      problem: errorText(error),
    })
    if (await confirm({ title: t('Revert anyway?'), description, action: t('Revert'), danger: true }))
      await revert({ ...request, force: true })
  }
}

function Files({ changed, files, turn }: { changed: ChangedFile[]; files: ListedFile[]; turn?: number }): ReactNode {
  const { id, cwd, worktree } = useSession()
  const tab = useTab()
  const { readOnly } = useSessionScope()
  const [picked, setPicked] = useState<string>()
  const first = useMemo(() => firstInTree(files), [files])
  const file = changed.find(({ path }) => path === picked) ?? changed.find(({ path }) => path === first)!
  const { path } = file
  const { data, error } = useQuery('changes.diff', { id, file })
  // The old diff stays up while a newer one of the same file loads, so that the place in it is kept.
  const [last, setLast] = useState({ path, data })
  if (data && data !== last.data) setLast({ path, data })
  const diff = data ?? (last.path === path ? last.data : undefined)
  const comments = useComments(id).filter((comment) => comment.path === path)
  const browser = { files, selected: path, onSelect: setPicked, diff, error }
  if (readOnly) return <DiffBrowser {...browser} />

  const revertButton = (label: string, hunk?: number): ReactNode => (
    <Button variant="ghost" icon={Undo2} disabled={!data} onClick={() => attempt(revert({ id, file, hunk, turn }))}>
      {label}
    </Button>
  )
  return (
    <DiffBrowser
      {...browser}
      menuOf={(chosen) => fileMenu(worktree?.cwd ?? cwd, chosen, tab)}
      fileActions={revertButton(t('Revert file'))}
      hunkActions={(hunk) => diff!.hunks.length > 1 && revertButton(t('Revert hunk'), hunk)}
      onComment={(line) => addComment(id, path, line)}
      underLine={(line) => {
        const comment = comments.find(({ key }) => key === keyOf(path, line))
        return comment && <CommentBox sessionId={id} comment={comment} />
      }}
    >
      {diff && comments.length > 0 && <Adrift sessionId={id} comments={comments} hunks={diff.hunks} />}
    </DiffBrowser>
  )
}

/** What the surrounding session changed, as far as its log is shown. */
export default function ChangesView(): ReactNode {
  const session = useSession()
  const { id } = session
  const { readOnly } = useSessionScope()
  const { turns, batches } = useProjection(fileHistory)
  const wanted = useShownTurns((all) => all[id])
  const changing = new Set(batches.map((batch) => batch.turn))
  const turn = changing.has(wanted) ? wanted : undefined
  const changed = useMemo(() => netChanges(batches, turn), [batches, turn])
  const counted = useMemo(() => ({ id, files: changed.slice(0, COUNTED_FILES) }), [id, changed])
  const { data: counts } = useQuery('changes.count', changed.length > 0 ? counted : undefined)
  const files = useMemo(
    () =>
      changed.map(({ path, spans, unsure }, index): ListedFile => {
        const status = !spans.at(-1)!.after ? 'removed' : spans[0]!.before ? 'changed' : 'added'
        return { path, status, ...counts?.[index], warning: unsure && UNSURE }
      }),
    [changed, counts],
  )
  const total = (side: 'added' | 'removed'): number => counts!.reduce((sum, count) => sum + count[side], 0)
  const unwatched = turns.findLast(({ seq, unwatched }) => unwatched && (turn ?? seq) === seq)?.unwatched
  const options = turns.flatMap(({ seq, title }, index) =>
    changing.has(seq) ? { value: String(seq), label: t('Turn {index}', { index: index + 1 }), description: title } : [],
  )

  return (
    <div className="column">
      {batches.length > 0 && (
        <div className="row review-bar">
          <Select
            label={t('Changes in')}
            variant="secondary"
            value={String(turn ?? '')}
            options={[{ value: '', label: t('Whole session') }, ...options.toReversed()]}
            onChange={(value) => useShownTurns.setState({ [id]: value ? Number(value) : undefined })}
          />
          <span className="faint">{t('{count file|files}', { count: changed.length })}</span>
          {counts?.length === changed.length && <DiffStat added={total('added')} removed={total('removed')} />}
          <span className="grow truncate faint">{turns.find(({ seq }) => seq === turn)?.title}</span>
          {!readOnly && changed.length > 0 && (
            <Button
              icon={GitCommitHorizontal}
              onClick={() =>
                showDialog((close) => <CommitDialog id={id} title={session.title} files={files} close={close} />)
              }
            >
              {t('Commit…')}
            </Button>
          )}
        </div>
      )}
      {unwatched && (
        <p className="row review-note" data-warning>
          <TriangleAlert />
          {t('Some changes may be missing here, and cannot be rewound. {unwatched}', { unwatched })}
        </p>
      )}
      {changed.length > 0 ? (
        <Files changed={changed} files={files} turn={turn} />
      ) : (
        <EmptyState icon={FileDiff} title={t('No changes')}>
          {batches.length > 0
            ? t('All that was changed has been put back.')
            : t('Files that the agent or its commands change will show here.')}
        </EmptyState>
      )}
      {!readOnly && <CommentBar sessionId={id} onSent={() => openSession(session, { view: 'chat' })} />}
    </div>
  )
}
