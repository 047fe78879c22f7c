import { CornerLeftUp, Folder } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useQuery } from '../../app/queries.ts'
import { errorText, t } from '../../language/translate.ts'
import { Button, ListButton } from '../../ui/button.tsx'
import { Dialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'

export interface FolderQuestion {
  title: string
  description: string
  action: string
  take(paths: string[]): Promise<void>
}

/** The list follows what is typed: it shows the folders that the last part of the path could become. */
export default function FolderPicker({
  title,
  description,
  action,
  take,
  onClose,
}: FolderQuestion & { onClose(): void }): ReactNode {
  const [path, setPath] = useState('~/')
  const [error, setError] = useState<string>()
  const [, parent = '', partial = ''] = /^(.*[\\/])?(.*)$/.exec(path)!
  const listing = useQuery('folders.list', { path: parent || '~' })
  const matches = listing.data?.folders.filter(
    ({ name }) => name.toLowerCase().startsWith(partial.toLowerCase()) && (partial !== '' || !name.startsWith('.')),
  )
  const go = (next: string): void => {
    setPath(next)
    setError(undefined)
  }
  const enter = (folder: string): void => {
    go(/[\\/]$/.test(folder) ? folder : folder + (folder.startsWith('/') ? '/' : '\\'))
    document.getElementsByName('folder')[0]?.focus()
  }
  const add = (): void => void take([path.trim()]).then(onClose, (failure) => setError(errorText(failure)))
  const up = listing.data?.parent
  return (
    <Dialog
      title={title}
      description={description}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>{t('Cancel')}</Button>
          <Button variant="primary" disabled={!path.trim()} onClick={add}>
            {action}
          </Button>
        </>
      }
    >
      <Field
        label={t('Folder')}
        name="folder"
        autoComplete="off"
        value={path}
        error={error}
        onChange={(event) => go(event.target.value)}
        onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !nativeEvent.isComposing && add()}
      />
      <div className="folder-list" role="group" aria-label={t('Folders')}>
        {up && !partial && (
          <ListButton icon={CornerLeftUp} onClick={() => enter(up)}>
            {t('Parent folder')}
          </ListButton>
        )}
        {matches?.map((folder) => (
          <ListButton key={folder.path} icon={Folder} onClick={() => enter(folder.path)}>
            <span className="truncate">{folder.name}</span>
          </ListButton>
        ))}
        {matches?.length === 0 && <p>{partial ? t('No folder starts with that.') : t('No folders in here.')}</p>}
        {listing.error && <p>{errorText(listing.error)}</p>}
      </div>
    </Dialog>
  )
}
