import { GitMerge, TriangleAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Resolution } from '#api/endpoints/worktrees'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { fromHost, t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { EmptyState, ErrorState, Loading } from '../../ui/empty-state.tsx'
import { baseName } from '../../ui/format.ts'
import { Select } from '../../ui/menu.tsx'
import { attempt, toast } from '../../ui/toast.tsx'
import { useAction } from '../models/state.ts'
import { changed, shortName, undo } from './actions.ts'
import { Files } from './files.tsx'

const CHOICES: { value: Resolution; label: string; description: string }[] = [
  {
    value: 'markers',
    label: t('Keep both'),
    description: t('Merged, with markers around the conflicts for you to edit.'),
  },
  { value: 'mine', label: t('Keep mine'), description: t('The file stays as it is in your folder.') },
  { value: 'agent', label: t('Take the agent’s'), description: t('The whole file, as it is in the worktree.') },
]

export default function BringBackDialog({ branch, close }: { branch: string; close(): void }): ReactNode {
  const { data: preview, error, reload } = useQuery('worktrees.preview', { branch })
  const [chosen, setChosen] = useState<{ version?: string; files: [string, Resolution][] }>({ files: [] })
  const action = useAction()
  const { files = [], inTheWay = [], version = '' } = preview ?? {}
  // A choice was made about the files as they were then.
  const resolutions = new Map(chosen.version === version ? chosen.files : [])
  const conflicts = files.filter(({ conflict }) => conflict)
  const isReady = files.length > 0 && inTheWay.length === 0 && conflicts.every(({ path }) => resolutions.has(path))

  async function bringBack(): Promise<void> {
    await call('worktrees.bringBack', { branch, version, resolutions: Object.fromEntries(resolutions) }).catch(
      (cause: unknown) => {
        reload()
        throw cause
      },
    )
    changed()
    close()
    toast(t('The work is in {name}, uncommitted.', { name: baseName(preview!.into) }), {
      action: { label: t('Undo'), run: () => undo(branch) },
    })
  }

  const footer = (
    <>
      <span className="grow worktree-error" role="alert">
        {action.error}
      </span>
      {preview?.undoable && (
        <Button onClick={() => attempt(undo(branch).then(reload))}>{t('Undo the last bring-back')}</Button>
      )}
      <Button onClick={close}>{t('Cancel')}</Button>
      <Button
        variant="primary"
        icon={GitMerge}
        disabled={!isReady || action.busy}
        onClick={() => action.run(bringBack)}
      >
        {files.length > 0 ? t('Bring back {count file|files}', { count: files.length }) : t('Bring back')}
      </Button>
    </>
  )
  const description =
    preview &&
    t('Merges into the files of {name}, around uncommitted work. Nothing is staged or committed.', {
      name: baseName(preview.into),
    })
  return (
    <Dialog
      wide
      title={t('Bring back {branch}', { branch: shortName(branch) })}
      description={description}
      footer={footer}
      onClose={close}
    >
      {error ? <ErrorState error={error} retry={reload} /> : !preview && <Loading />}
      {preview?.files.length === 0 && <EmptyState icon={GitMerge} title={t('There is nothing to bring back')} />}
      {inTheWay.length > 0 && (
        <Callout
          icon={TriangleAlert}
          tone="danger"
          title={t('Ignored files are in the way')}
          actions={<Button onClick={reload}>{t('Look again')}</Button>}
        >
          {t('This would replace {inTheWay}. Move them away first.', { inTheWay: inTheWay.join(', ') })}
        </Callout>
      )}
      {!!preview?.nested.length && (
        <Callout icon={TriangleAlert} title={t('Other repositories stay behind')}>
          {t('Nothing is brought back from {nested}.', { nested: preview.nested.join(', ') })}
        </Callout>
      )}
      {conflicts.length > 0 && (
        <Callout
          icon={TriangleAlert}
          tone="warn"
          title={t('{count file|files} in conflict', { count: conflicts.length })}
        >
          {conflicts.map(({ path, conflict }) => (
            <div key={path} className="row worktree-conflict">
              <span className="truncate mono">{path}</span>
              <span className="grow faint">{fromHost(conflict)}</span>
              <Select
                label={t('Version of {path}', { path })}
                variant="secondary"
                value={resolutions.get(path)}
                options={CHOICES}
                onChange={(choice) => setChosen({ version, files: [...resolutions, [path, choice]] })}
              />
            </div>
          ))}
        </Callout>
      )}
      {preview && <Files branch={branch} preview={preview} />}
    </Dialog>
  )
}
