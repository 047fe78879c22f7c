import { CornerLeftUp, Folder } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { describeError } from '#api/log'
import { localFiles, remoteHost } from '../../app/channel.ts'
import { useQuery } from '../../app/queries.ts'
import { addProjects } from '../../app/state/projects.ts'
import { Button, ListButton } from '../../ui/button.tsx'
import { Dialog, showDialog } from '../../ui/dialog.tsx'
import { Field } from '../../ui/field.tsx'

const quoted = (names: string[]): string => new Intl.ListFormat('en').format(names.map((name) => `“${name}”`))

/** The list follows what is typed: it shows the folders that the last part of the path could become. */
function FolderPicker({ dropped, onClose }: { dropped: string[]; onClose(): void }): ReactNode {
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
  const add = (): void =>
    void addProjects([path.trim()]).then(onClose, (failure) => setError(describeError(failure).message))
  const up = listing.data?.parent
  return (
    <Dialog
      title="Add a project"
      description={
        remoteHost
          ? `Choose the folder on ${remoteHost} that agents will work in.`
          : dropped.length > 0
            ? `A browser does not tell a page where a dropped folder is. Find ${quoted(dropped)} here.`
            : 'Choose the folder that agents will work in.'
      }
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="primary" disabled={!path.trim()} onClick={add}>
            Add project
          </Button>
        </>
      }
    >
      <Field
        label="Folder"
        name="folder"
        autoComplete="off"
        value={path}
        error={error}
        onChange={(event) => go(event.target.value)}
        onKeyDown={({ key, nativeEvent }) => key === 'Enter' && !nativeEvent.isComposing && add()}
      />
      <div className="folder-list" role="group" aria-label="Folders">
        {up && !partial && (
          <ListButton icon={CornerLeftUp} onClick={() => enter(up)}>
            Parent folder
          </ListButton>
        )}
        {matches?.map((folder) => (
          <ListButton key={folder.path} icon={Folder} onClick={() => enter(folder.path)}>
            <span className="truncate">{folder.name}</span>
          </ListButton>
        ))}
        {matches?.length === 0 && <p>{partial ? 'No folder starts with that.' : 'No folders in here.'}</p>}
        {listing.error && <p>{listing.error.message}</p>}
      </div>
    </Dialog>
  )
}

/** `dropped` names folders that were dropped on a browser, which gives no paths. */
export async function pickFolders(dropped: string[] = []): Promise<void> {
  if (localFiles) await addProjects(await localFiles.pickFolders())
  else showDialog((close) => <FolderPicker dropped={dropped} onClose={close} />)
}
