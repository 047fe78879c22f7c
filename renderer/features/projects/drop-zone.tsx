import { FolderPlus } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { localFiles } from '../../app/channel.ts'
import { entriesOf } from '../../app/feature.ts'
import { addProjects } from '../../app/state/projects.ts'
import { t } from '../../language/translate.ts'
import { attempt, toast } from '../../ui/toast.tsx'
import { pickFolders } from './pick.tsx'

const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes('Files') ?? false

function onDrop(event: DragEvent): void {
  // A composer has taken it.
  if (!hasFiles(event) || event.defaultPrevented) return
  event.preventDefault()
  const items = [...event.dataTransfer!.items].filter(({ kind }) => kind === 'file')
  const folders = items.filter((item) => item.webkitGetAsEntry()?.isDirectory).map((item) => item.getAsFile()!)
  if (folders.length > 0) {
    attempt(localFiles ? addProjects(folders.map(localFiles.pathOf)) : pickFolders(folders.map(({ name }) => name)))
  } else if (!entriesOf('windowDrop').some((take) => take([...event.dataTransfer!.files]))) {
    toast(t('Drop a folder to add it as a project. To attach a file, drop it on the message box.'))
  }
}

/** The whole window takes dropped folders. */
export function DropZone(): ReactNode {
  const [isOver, setOver] = useState(false)
  useEffect(() => {
    const listening = new AbortController()
    const { signal } = listening
    const onDragOver = (event: DragEvent): void => {
      if (!hasFiles(event)) return
      setOver(!event.defaultPrevented)
      event.preventDefault()
    }
    addEventListener('dragover', onDragOver, { signal })
    addEventListener('dragleave', (event) => event.relatedTarget ?? setOver(false), { signal })
    addEventListener('drop', () => setOver(false), { signal })
    addEventListener('drop', onDrop, { signal })
    return () => listening.abort()
  }, [])
  if (!isOver) return null
  return (
    <div className="drop-zone">
      <span className="floating row">
        <FolderPlus /> {t('Drop folders to add them as projects')}
      </span>
    </div>
  )
}
