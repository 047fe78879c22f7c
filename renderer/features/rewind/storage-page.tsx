import type { ReactNode } from 'react'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { confirm } from '../../ui/dialog.tsx'
import { ErrorState, Loading } from '../../ui/empty-state.tsx'
import { baseName } from '../../ui/format.ts'
import { Row, RowGroup } from '../../ui/rows.tsx'
import { attempt } from '../../ui/toast.tsx'

const megabytes = (bytes: number): string => `${Math.max(0.1, bytes / 2 ** 20).toFixed(1)} MB`

export default function StoragePage(): ReactNode {
  const { data, error, reload } = useQuery('checkpoints.usage', {})
  if (error) return <ErrorState error={error} retry={reload} />
  if (!data) return <Loading />
  const { projects, limits } = data

  async function clear(folder: string): Promise<void> {
    const title = t('Clear the checkpoints of {name}?', { name: baseName(folder) })
    const description = t(
      'Its sessions can no longer show or rewind past changes. The files of the project stay as they are.',
    )
    if (!(await confirm({ title, description, action: t('Clear'), danger: true }))) return
    await call('checkpoints.clear', { folder })
    reload()
  }

  return (
    <>
      <RowGroup title={t('Disk use')}>
        {projects.length === 0 && (
          <Row title={t('No checkpoints')} description={t('They are made when an agent changes a project.')} />
        )}
        {projects.map(({ folder, bytes, sessions }) => (
          <Row
            key={folder}
            title={baseName(folder)}
            description={t('{folder} · {sessions session|sessions}', { folder, sessions })}
          >
            {megabytes(bytes)}
            <Button onClick={() => attempt(clear(folder))}>{t('Clear…')}</Button>
          </Row>
        ))}
      </RowGroup>
      <RowGroup title={t('Limits')}>
        <Row title={t('Kept for')} description={t('After a session’s last change.')}>
          {t('{keepDays day|days}', { keepDays: limits.keepDays })}
        </Row>
        <Row
          title={t('Space for each project')}
          description={t('Past this, the oldest sessions lose their checkpoints.')}
        >
          {t('{maxStoreMb} MB', { maxStoreMb: limits.maxStoreMb })}
        </Row>
        <Row
          title={t('Largest file')}
          description={t('A larger one is listed when it changes, but cannot be restored.')}
        >
          {t('{maxFileMb} MB', { maxFileMb: limits.maxFileMb })}
        </Row>
      </RowGroup>
    </>
  )
}
