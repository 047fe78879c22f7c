import { Check, GitBranch } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { errorText, t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { EmptyState, ErrorState, Loading } from '../../ui/empty-state.tsx'
import { Badge } from '../../ui/status.tsx'
import { toast } from '../../ui/toast.tsx'
import { FileChecklist } from './file-checklist.tsx'
import type { ListedFile } from './file-tree.tsx'

interface CommitDialogProps {
  id: string
  title: string
  files: ListedFile[]
  close(): void
}

export function CommitDialog({ id, title, files, close }: CommitDialogProps): ReactNode {
  const { data: status, error, reload } = useQuery('changes.status', { id })
  const [message, setMessage] = useState(title)
  const [choices, setChoices] = useState(new Map<string, boolean>())
  const [attempt, setAttempt] = useState<{ isRunning?: boolean; problem?: string }>({})
  const uncommitted = new Set(status?.paths)
  const offered = files
    .filter(({ path }) => uncommitted.has(path))
    .map((file) => ({
      ...file,
      isChecked: choices.get(file.path) ?? !file.warning,
      extra: file.warning && <Badge tone="warn">{t('May not be this agent’s')}</Badge>,
    }))
  const paths = offered.flatMap(({ path, isChecked }) => (isChecked ? path : []))
  const canCommit = paths.length > 0 && message.trim() !== '' && !attempt.isRunning

  function commit(): void {
    if (!canCommit) return
    setAttempt({ isRunning: true })
    call('changes.commit', { id, message, paths }).then(
      (hash) => {
        toast(t('Committed {count file|files} as {hash}.', { count: paths.length, hash }))
        close()
      },
      (cause: unknown) => setAttempt({ problem: errorText(cause) }),
    )
  }

  function body(): ReactNode {
    if (error) return <ErrorState title={t('Git could not be run')} error={error} retry={reload} />
    if (status === undefined) return <Loading />
    if (status === null) return <EmptyState icon={GitBranch} title={t('This folder is not in a git repository')} />
    if (offered.length === 0) return <EmptyState icon={Check} title={t('These files have nothing to commit')} />
    return (
      <>
        <textarea
          className="input review-message"
          aria-label={t('Commit message')}
          autoFocus
          value={message}
          onChange={({ target }) => setMessage(target.value)}
          onKeyDown={({ key, ctrlKey, metaKey }) => key === 'Enter' && (ctrlKey || metaKey) && commit()}
        />
        <FileChecklist
          files={offered}
          onToggle={(path, isChecked) => setChoices(new Map(choices).set(path, isChecked))}
        />
        {attempt.problem && (
          <pre className="review-problem" role="alert">
            {attempt.problem}
          </pre>
        )}
      </>
    )
  }

  const footer = (
    <>
      <Button onClick={close}>{t('Cancel')}</Button>
      <Button variant="primary" disabled={!canCommit} onClick={commit}>
        {attempt.isRunning ? t('Committing…') : t('Commit {count file|files}', { count: paths.length })}
      </Button>
    </>
  )
  return (
    <Dialog
      title={status?.branch ? t('Commit to {branch}', { branch: status.branch }) : t('Commit')}
      description={t('Each file goes in whole, as it is now. Anything else that you have staged stays staged.')}
      footer={footer}
      onClose={close}
    >
      {body()}
    </Dialog>
  )
}
