import { GitMerge, TriangleAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { Resolution } from '#api/endpoints/worktrees'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { Button } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { EmptyState, ErrorState, Loading } from '../../ui/empty-state.tsx'
import { baseName, formatCounted } from '../../ui/format.ts'
import { Select } from '../../ui/menu.tsx'
import { attempt, toast } from '../../ui/toast.tsx'
import { useAction } from '../models/state.ts'
import { changed, shortName, undo } from './actions.ts'
import { Files } from './files.tsx'

const CHOICES: { value: Resolution; label: string; description: string }[] = [
  { value: 'markers', label: 'Keep both', description: 'Merged, with markers around the conflicts for you to edit.' },
  { value: 'mine', label: 'Keep mine', description: 'The file stays as it is in your folder.' },
  { value: 'agent', label: 'Take the agent’s', description: 'The whole file, as it is in the worktree.' },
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
    toast(`The work is in ${baseName(preview!.into)}, uncommitted.`, {
      action: { label: 'Undo', run: () => undo(branch) },
    })
  }

  const footer = (
    <>
      <span className="grow worktree-error" role="alert">
        {action.error}
      </span>
      {preview?.undoable && (
        <Button onClick={() => attempt(undo(branch).then(reload))}>Undo the last bring-back</Button>
      )}
      <Button onClick={close}>Cancel</Button>
      <Button
        variant="primary"
        icon={GitMerge}
        disabled={!isReady || action.busy}
        onClick={() => action.run(bringBack)}
      >
        Bring back {files.length > 0 && formatCounted(files.length, 'file')}
      </Button>
    </>
  )
  const description =
    preview &&
    `Merges into the files of ${baseName(preview.into)}, around uncommitted work. Nothing is staged or committed.`
  return (
    <Dialog wide title={`Bring back ${shortName(branch)}`} description={description} footer={footer} onClose={close}>
      {error ? <ErrorState error={error} retry={reload} /> : !preview && <Loading />}
      {preview?.files.length === 0 && <EmptyState icon={GitMerge} title="There is nothing to bring back" />}
      {inTheWay.length > 0 && (
        <Callout
          icon={TriangleAlert}
          tone="danger"
          title="Ignored files are in the way"
          actions={<Button onClick={reload}>Look again</Button>}
        >
          This would replace {inTheWay.join(', ')}. Move them away first.
        </Callout>
      )}
      {!!preview?.nested.length && (
        <Callout icon={TriangleAlert} title="Other repositories stay behind">
          Nothing is brought back from {preview.nested.join(', ')}.
        </Callout>
      )}
      {conflicts.length > 0 && (
        <Callout icon={TriangleAlert} tone="warn" title={`${formatCounted(conflicts.length, 'file')} in conflict`}>
          {conflicts.map(({ path, conflict }) => (
            <div key={path} className="row worktree-conflict">
              <span className="truncate mono">{path}</span>
              <span className="grow faint">{conflict}</span>
              <Select
                label={`Version of ${path}`}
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
