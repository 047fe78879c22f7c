import { ChevronDown, ChevronRight, File, FolderOpen } from 'lucide-react'
import { useEffect, useState, type KeyboardEvent, type ReactNode } from 'react'
import { VList } from 'virtua'
import { create } from 'zustand'
import type { FileEntry } from '#api/endpoints/workspace'
import { call } from '../../app/connection.ts'
import { t } from '../../language/translate.ts'
import { ListButton } from '../../ui/button.tsx'
import { EmptyState, ErrorState, Loading } from '../../ui/empty-state.tsx'
import { ContextMenu, type MenuItem } from '../../ui/menu.tsx'
import { arrowsMove } from '../changes/keys.ts'

/** By a folder's path, which ends in a slash. The root's is empty. */
type Listings = Record<string, PromiseSettledResult<FileEntry[]> | undefined>

interface Node extends FileEntry {
  path: string
  depth: number
}

const ROOT = ['']
/** The open folders of each project. */
const useOpened = create<Record<string, string[]>>(() => ({}))

function nodesOf(listings: Listings, opened: string[], folder = '', depth = 0): Node[] {
  const listing = listings[folder]
  if (listing?.status !== 'fulfilled' || !opened.includes(folder)) return []
  return listing.value.flatMap((entry) => {
    const path = folder + entry.name + (entry.isFolder ? '/' : '')
    return [{ ...entry, path, depth }, ...(entry.isFolder ? nodesOf(listings, opened, path, depth + 1) : [])]
  })
}

interface TreeProps {
  cwd: string
  round: number
  selected?: string
  onSelect(path: string): void
  menuOf(path: string): MenuItem[]
}

export function Tree({ cwd, round, selected, onSelect, menuOf }: TreeProps): ReactNode {
  const opened = useOpened((all) => all[cwd] ?? ROOT)
  const [listings, setListings] = useState<Listings>({})
  useEffect(() => {
    let current = true
    void Promise.allSettled(opened.map((path) => call('files.list', { cwd, path }))).then(
      (results) => current && setListings(Object.fromEntries(opened.map((path, index) => [path, results[index]]))),
    )
    return () => void (current = false)
  }, [cwd, opened, round])

  const setOpen = (path: string, isOpen: boolean): void =>
    useOpened.setState({ [cwd]: [...opened.filter((other) => other !== path), ...(isOpen ? [path] : [])] })
  const onKeyDown = ({ path, isFolder }: Node, { key }: KeyboardEvent): void => {
    if (isFolder && (key === 'ArrowRight' || key === 'ArrowLeft')) setOpen(path, key === 'ArrowRight')
  }

  const root = listings['']
  const nodes = nodesOf(listings, opened)
  const first = nodes.some(({ path }) => path === selected) ? selected : nodes[0]?.path
  if (!root) return <Loading />
  if (root.status === 'rejected') return <ErrorState error={root.reason} />
  if (nodes.length === 0) return <EmptyState icon={FolderOpen} title={t('No files')} />
  return (
    <VList role="tree" aria-label={t('Files')} onKeyDown={arrowsMove('[role=treeitem]')} data={nodes}>
      {(node) => {
        const { path, name, depth, isFolder } = node
        const isOpen = opened.includes(path)
        return (
          <ContextMenu key={path} items={() => menuOf(path)}>
            <ListButton
              role="treeitem"
              title={path}
              aria-level={depth + 1}
              aria-selected={path === selected}
              aria-expanded={isFolder ? isOpen : undefined}
              tabIndex={path === first ? 0 : -1}
              style={{ paddingLeft: 8 + depth * 14 }}
              icon={isFolder ? (isOpen ? ChevronDown : ChevronRight) : File}
              onClick={() => (isFolder ? setOpen(path, !isOpen) : onSelect(path))}
              onKeyDown={(event) => onKeyDown(node, event)}
            >
              <span className="grow truncate">{name}</span>
              {listings[path]?.status === 'rejected' && <span className="badge">{t('Cannot be read')}</span>}
            </ListButton>
          </ContextMenu>
        )
      }}
    </VList>
  )
}
