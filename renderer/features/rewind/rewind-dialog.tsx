import { Eye } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { isSafe, type Restoration } from '#api/changes'
import { type SessionSummary } from '#api/log'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { updateDraft } from '../../app/state/drafts.ts'
import { errorText, fromHost, t } from '../../language/translate.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { ErrorState, Loading } from '../../ui/empty-state.tsx'
import { Badge } from '../../ui/status.tsx'
import { DiffLines } from '../changes/diff-lines.tsx'
import { FileChecklist, type ChecklistFile } from '../changes/file-checklist.tsx'
import { announce, replaceSession, reportFailures } from './actions.ts'

export interface RewindPoint {
  session: SessionSummary
  /** The seq of the turn's start. */
  turn: number
  title: string
  /** The person's message, which goes back into the composer. */
  text: string
  turns: number
  unwatched?: string
}

const CHOICES = { both: t('Conversation and files'), files: t('Files only'), conversation: t('Conversation only') }

function flagOf({ state, unsure, ignored }: Restoration): ReactNode {
  if (state === 'lost') return <Badge>{t('Not kept')}</Badge>
  if (state === 'conflict') return <Badge tone="danger">{t('Changed since: those edits would be replaced')}</Badge>
  if (unsure) return <Badge tone="warn">{t('May not be this agent’s')}</Badge>
  if (ignored) return <Badge>{t('Ignored')}</Badge>
  return state === 'merged' && <Badge tone="accent">{t('Changed since: those edits are kept')}</Badge>
}

function Preview({ id, file: { path, before, after } }: { id: string; file: Restoration }): ReactNode {
  const { data, error } = useQuery('changes.diff', { id, file: { path, spans: [{ before, after }] } })
  return (
    <div className="rewind-preview">
      {error ? <ErrorState error={error} /> : !data && <Loading />}
      {data && (data.note || data.hunks.length === 0) && (
        <p className="review-note">{fromHost(data.note) ?? t('An empty file')}</p>
      )}
      {data && data.hunks.length > 0 && <DiffLines path={path} hunks={data.hunks} isSplit={false} />}
    </div>
  )
}

export default function RewindDialog({ point, close }: { point: RewindPoint; close(): void }): ReactNode {
  const { session, turn } = point
  const { id, parentId } = session
  const { data: plan, error, reload } = useQuery('rewind.preview', { id, turn })
  const [choice, setChoice] = useState<string>(parentId ? 'files' : 'both')
  const [ticks, setTicks] = useState(new Map<string, boolean>())
  const [opened, setOpened] = useState<Restoration>()
  const [attempt, setAttempt] = useState<{ isRunning?: boolean; problem?: string }>({})
  const [withFiles, conversation] = [choice !== 'conversation', choice !== 'files']
  const isTicked = (file: Restoration): boolean => ticks.get(file.path) ?? isSafe(file)
  const files = withFiles ? (plan?.filter(isTicked) ?? []) : []
  const isReady = (plan || !withFiles) && (conversation || files.length > 0) && !attempt.isRunning

  async function rewind(): Promise<void> {
    setAttempt({ isRunning: true })
    const result = await call('rewind.apply', { id, turn, conversation, files })
    close()
    if (!result.session) return announce(id, (what) => t('Rewound {what}.', { what }), result)
    updateDraft(replaceSession(id, result.session), { text: point.text })
    reportFailures(result)
  }

  const listed = (file: Restoration): ChecklistFile => ({
    path: file.path,
    status: !file.after ? 'removed' : file.before ? 'changed' : 'added',
    isChecked: isTicked(file),
    isDisabled: file.state === 'lost',
    extra: (
      <>
        {flagOf(file)}
        <span className="faint">{!file.after ? t('Delete') : file.before ? t('Restore') : t('Bring back')}</span>
        <IconButton
          icon={Eye}
          label={t('Preview {path}', { path: file.path })}
          aria-pressed={opened === file}
          disabled={file.state === 'lost'}
          onClick={() => setOpened(opened === file ? undefined : file)}
        />
      </>
    ),
  })

  function fileList(): ReactNode {
    if (error) return <ErrorState error={error} retry={reload} />
    if (!plan) return <Loading />
    if (plan.length === 0) return <p className="faint">{t('There are no changes to files to take back.')}</p>
    return (
      <>
        <FileChecklist files={plan.map(listed)} onToggle={(path, isOn) => setTicks(new Map(ticks).set(path, isOn))} />
        {opened && <Preview key={opened.path} id={id} file={opened} />}
      </>
    )
  }

  const footer = (
    <>
      <Button onClick={close}>{t('Cancel')}</Button>
      <Button
        variant="primary"
        disabled={!isReady}
        onClick={() => void rewind().catch((cause: unknown) => setAttempt({ problem: errorText(cause) }))}
      >
        {files.length > 0 ? t('Rewind {count file|files}', { count: files.length }) : t('Rewind')}
      </Button>
    </>
  )
  return (
    <Dialog
      title={t('Rewind {turns turn|turns}', { turns: point.turns })}
      description={t('Goes back to before “{title}”. You can undo this.', { title: point.title })}
      wide
      footer={footer}
      onClose={close}
    >
      {!parentId && (
        <div className="row rewind-choices" role="radiogroup" aria-label={t('What to rewind')}>
          {Object.entries(CHOICES).map(([value, label]) => (
            <label key={value} className="row">
              <input type="radio" name="rewind" checked={choice === value} onChange={() => setChoice(value)} />
              {label}
            </label>
          ))}
        </div>
      )}
      {withFiles && fileList()}
      {withFiles && point.unwatched && (
        <p className="review-note" data-warning>
          {t('Some changes were not recorded, and will stay. {unwatched}', { unwatched: point.unwatched })}
        </p>
      )}
      {conversation && (
        <p className="faint">
          {t('Your message returns to the composer. The longer conversation is archived, and its jobs are stopped.')}
        </p>
      )}
      {attempt.problem && (
        <p className="review-problem" role="alert">
          {attempt.problem}
        </p>
      )}
    </Dialog>
  )
}
