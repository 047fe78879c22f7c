import { ChevronDown, ChevronRight, SquareDot, SquareMinus, SquarePlus, TriangleAlert } from 'lucide-react'
import { useMemo, useState, type ReactNode } from 'react'
import { VList } from 'virtua'
import { t } from '../../language/translate.ts'
import { ListButton } from '../../ui/button.tsx'
import { DiffStat } from '../../ui/diff-view.tsx'
import { ContextMenu, type MenuItem } from '../../ui/menu.tsx'
import { arrowsMove } from './keys.ts'

export interface ListedFile {
  /** With forward slashes. */
  path: string
  status: 'added' | 'removed' | 'changed'
  added?: number
  removed?: number
  warning?: string
}

interface Node {
  path: string
  name: string
  depth: number
  /** Absent for a folder. */
  file?: ListedFile
}

const ICONS = { added: SquarePlus, removed: SquareMinus, changed: SquareDot }
const STATUS_NAMES = { added: t('added'), removed: t('removed'), changed: t('changed') }

export function StatusIcon({ status }: Pick<ListedFile, 'status'>): ReactNode {
  const Icon = ICONS[status]
  return <Icon className="review-status" data-status={status} role="img" aria-label={STATUS_NAMES[status]} />
}

/** Folders come first, and one that holds only another shares its row. */
function nodesOf(files: ListedFile[], closed: ReadonlySet<string>, prefix = '', depth = 0): Node[] {
  const folderOf = ({ path }: ListedFile, from: number): string => path.slice(0, path.indexOf('/', from) + 1)
  const groups = Map.groupBy(files, (file) => folderOf(file, prefix.length))
  const folders = [...groups].flatMap(([first, inside]) => {
    if (!first) return []
    let path = first
    for (let next; (next = folderOf(inside[0]!, path.length)) && inside.every((file) => file.path.startsWith(next));)
      path = next
    const children = closed.has(path) ? [] : nodesOf(inside, closed, path, depth + 1)
    return [{ path, name: path.slice(prefix.length, -1), depth }, ...children]
  })
  const own = (groups.get('') ?? []).map((file) => ({
    path: file.path,
    name: file.path.slice(prefix.length),
    depth,
    file,
  }))
  return [...folders, ...own]
}

export const firstInTree = (files: ListedFile[]): string | undefined =>
  nodesOf(files, new Set()).find(({ file }) => file)?.path

interface FileTreeProps {
  files: ListedFile[]
  selected?: string
  onSelect(path: string): void
  menuOf?(path: string): MenuItem[]
}

export function FileTree({ files, selected, onSelect, menuOf }: FileTreeProps): ReactNode {
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set())
  const nodes = useMemo(() => nodesOf(files, closed), [files, closed])
  const isShown = nodes.some(({ path }) => path === selected)
  return (
    <VList role="tree" aria-label={t('Changed files')} onKeyDown={arrowsMove('[role=treeitem]')} data={nodes}>
      {({ path, name, depth, file }, index) => (
        <ContextMenu key={path} items={menuOf && (() => menuOf(path))}>
          <ListButton
            role="treeitem"
            title={path}
            aria-level={depth + 1}
            aria-selected={path === selected}
            aria-current={path === selected}
            aria-expanded={file ? undefined : !closed.has(path)}
            tabIndex={(isShown ? path === selected : index === 0) ? 0 : -1}
            style={{ paddingLeft: 8 + depth * 14 }}
            icon={file ? undefined : closed.has(path) ? ChevronRight : ChevronDown}
            onClick={() => (file ? onSelect(path) : setClosed(closed.symmetricDifference(new Set([path]))))}
          >
            {file && <StatusIcon status={file.status} />}
            <span className="grow truncate">{name}</span>
            {file?.warning && <TriangleAlert className="review-warning" role="img" aria-label={file.warning} />}
            {file?.added !== undefined && <DiffStat added={file.added} removed={file.removed ?? 0} />}
          </ListButton>
        </ContextMenu>
      )}
    </VList>
  )
}
