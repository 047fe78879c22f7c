import { Archive, ArchiveRestore } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { type SessionSummary } from '#api/log'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { openSession } from '../../app/state/tabs.ts'
import { errorText, t } from '../../language/translate.ts'
import { Button, ListButton } from '../../ui/button.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { EmptyState, ErrorState, Loading } from '../../ui/empty-state.tsx'
import { Field } from '../../ui/field.tsx'
import { formatAge } from '../../ui/format.ts'
import { attempt } from '../../ui/toast.tsx'
import { useNow } from '../../ui/use-now.ts'
import { setArchived } from './actions.ts'

export function RenameDialog({ session, close }: { session: SessionSummary; close(): void }): ReactNode {
  const [title, setTitle] = useState(session.title)
  const [error, setError] = useState<string>()
  const footer = (
    <>
      <Button onClick={close}>{t('Cancel')}</Button>
      <Button variant="primary" type="submit" form="rename">
        {t('Rename')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('Rename session')} footer={footer} onClose={close}>
      <form
        id="rename"
        onSubmit={(event) => {
          event.preventDefault()
          call('sessions.rename', { id: session.id, title }).then(close, (cause: unknown) => setError(errorText(cause)))
        }}
      >
        <Field label={t('Title')} value={title} error={error} onChange={(event) => setTitle(event.target.value)} />
      </form>
    </Dialog>
  )
}

export function ArchivedDialog({ cwd, close }: { cwd: string; close(): void }): ReactNode {
  const { data, error, reload } = useQuery('sessions.list', { cwd, parentId: null, archived: true, limit: 1000 })
  const now = useNow(60_000)
  const open = (session: SessionSummary): void => {
    close()
    openSession(session)
  }
  return (
    <Dialog title={t('Archived sessions')} onClose={close}>
      {error ? <ErrorState error={error} retry={reload} /> : !data && <Loading />}
      {data?.length === 0 && <EmptyState icon={Archive} title={t('Nothing is archived')} />}
      <div>
        {data?.map((session) => (
          <div key={session.id} className="row">
            <ListButton className="grow" onClick={() => open(session)}>
              <span className="truncate grow">{session.title || t('New agent')}</span>
              <span className="faint">{formatAge(now - session.updatedAt)}</span>
            </ListButton>
            <Button
              variant="ghost"
              icon={ArchiveRestore}
              onClick={() => attempt(setArchived(session, false).then(reload))}
            >
              {t('Restore')}
            </Button>
          </div>
        ))}
      </div>
    </Dialog>
  )
}
