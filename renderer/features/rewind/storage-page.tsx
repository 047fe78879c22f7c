import type { ReactNode } from 'react'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { Button } from '../../ui/button.tsx'
import { confirm } from '../../ui/dialog.tsx'
import { ErrorState, Loading } from '../../ui/empty-state.tsx'
import { baseName, formatCounted } from '../../ui/format.ts'
import { Row, RowGroup } from '../../ui/rows.tsx'
import { attempt } from '../../ui/toast.tsx'

const megabytes = (bytes: number): string => `${Math.max(0.1, bytes / 2 ** 20).toFixed(1)} MB`

export default function StoragePage(): ReactNode {
  const { data, error, reload } = useQuery('checkpoints.usage', {})
  if (error) return <ErrorState error={error} retry={reload} />
  if (!data) return <Loading />
  const { projects, limits } = data

  async function clear(folder: string): Promise<void> {
    const title = `Clear the checkpoints of ${baseName(folder)}?`
    const description =
      'Its sessions can no longer show or rewind past changes. The files of the project stay as they are.'
    if (!(await confirm({ title, description, action: 'Clear', danger: true }))) return
    await call('checkpoints.clear', { folder })
    reload()
  }

  return (
    <>
      <RowGroup title="Disk use">
        {projects.length === 0 && (
          <Row title="No checkpoints" description="They are made when an agent changes a project." />
        )}
        {projects.map(({ folder, bytes, sessions }) => (
          <Row key={folder} title={baseName(folder)} description={`${folder} · ${formatCounted(sessions, 'session')}`}>
            {megabytes(bytes)}
            <Button onClick={() => attempt(clear(folder))}>Clear…</Button>
          </Row>
        ))}
      </RowGroup>
      <RowGroup title="Limits">
        <Row title="Kept for" description="After a session’s last change.">
          {formatCounted(limits.keepDays, 'day')}
        </Row>
        <Row title="Space for each project" description="Past this, the oldest sessions lose their checkpoints.">
          {limits.maxStoreMb} MB
        </Row>
        <Row title="Largest file" description="A larger one is listed when it changes, but cannot be restored.">
          {limits.maxFileMb} MB
        </Row>
      </RowGroup>
    </>
  )
}
