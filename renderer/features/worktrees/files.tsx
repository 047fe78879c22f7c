import { ChevronRight } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import type { ChangedFile, Preview } from '#api/endpoints/worktrees'
import { useQuery } from '../../app/queries.ts'
import { Button, ListButton } from '../../ui/button.tsx'
import { DiffStat, DiffView } from '../../ui/diff-view.tsx'
import { Badge } from '../../ui/status.tsx'

const PAGE = 100
const OPEN_AT_FIRST = 3

interface FileProps {
  branch: string
  version: string
  file: ChangedFile
  startsOpen: boolean
}

function File({ branch, version, file: { path, kind, count, conflict }, startsOpen }: FileProps): ReactNode {
  const [open, setOpen] = useState(startsOpen)
  const { data: hunks, error } = useQuery('worktrees.diff', open ? { branch, version, path } : undefined)
  return (
    <div className="worktree-file">
      <ListButton aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight className="chevron" />
        <span className="truncate grow mono">{path}</span>
        {conflict ? <Badge tone="warn">conflict</Badge> : kind !== 'changed' && <Badge>{kind}</Badge>}
        {count && <DiffStat {...count} />}
      </ListButton>
      {error && <p role="alert">{error.message}</p>}
      {hunks?.length === 0 && <p className="faint">{count ? 'No line differs.' : 'A binary file.'}</p>}
      {!!hunks?.length && <DiffView path={path} hunks={hunks} />}
    </div>
  )
}

export function Files({ branch, preview: { files, version } }: { branch: string; preview: Preview }): ReactNode {
  const [shown, setShown] = useState(PAGE)
  return (
    <div className="stack worktree-files">
      {files.slice(0, shown).map((file, index) => (
        <File key={file.path} branch={branch} version={version} file={file} startsOpen={index < OPEN_AT_FIRST} />
      ))}
      {files.length > shown && <Button onClick={() => setShown(shown + PAGE)}>Show more</Button>}
    </div>
  )
}
