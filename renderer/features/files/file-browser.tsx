import { File, FileQuestion } from 'lucide-react'
import { use, useEffect, useEffectEvent, useMemo, useState, type ReactNode } from 'react'
import { create } from 'zustand'
import { useQuery } from '../../app/queries.ts'
import { TabContext } from '../../app/session.tsx'
import { fromHost, t } from '../../language/translate.ts'
import { IconButton } from '../../ui/button.tsx'
import { FileView } from '../../ui/diff-view.tsx'
import { EmptyState, ErrorState, Loading } from '../../ui/empty-state.tsx'
import { attempt } from '../../ui/toast.tsx'
import { fileMenu } from './menu.ts'
import { Tree } from './tree.tsx'
import '../changes/changes.css'
import './files.css'

/** Longer lines are generated, and would take the browser seconds to lay out. */
const MAX_LINE_CHARS = 5000

/** The file that is shown, for each folder. */
const useSelected = create<Record<string, string | undefined>>(() => ({}))

const clipped = (line: string): string => (line.length > MAX_LINE_CHARS ? `${line.slice(0, MAX_LINE_CHARS)} …` : line)

function Viewer({ cwd, path, round }: { cwd: string; path: string; round: number }): ReactNode {
  const { data, error, reload } = useQuery('files.read', { cwd, path })
  const [firstRound] = useState(round)
  const readAgain = useEffectEvent(() => round !== firstRound && reload())
  useEffect(() => void readAgain(), [round])
  const text = data && 'text' in data ? data.text : ''
  const lines = useMemo(
    () =>
      text
        .replace(/\r?\n$/, '')
        .split(/\r?\n/)
        .map(clipped),
    [text],
  )
  if (error) return <ErrorState error={error} retry={reload} />
  if (!data) return <Loading />
  if ('note' in data) return <EmptyState icon={FileQuestion} title={fromHost(data.note)} />
  if ('image' in data) return <img className="file-image" src={data.image} alt={path} />
  return <FileView path={path} firstLine={1} lines={lines} />
}

/** A folder as it is on the disk. It is read again when `version` rises, and when the window gets the focus. */
export default function FileBrowser({ cwd, version = 0 }: { cwd: string; version?: number }): ReactNode {
  const tab = use(TabContext)
  const path = useSelected((selected) => selected[cwd])
  const [returns, setReturns] = useState(0)
  useEffect(() => {
    const count = (): void => setReturns((last) => last + 1)
    addEventListener('focus', count)
    return () => removeEventListener('focus', count)
  }, [])
  const round = version + returns
  return (
    <div className="review">
      <div className="review-files">
        <Tree
          cwd={cwd}
          round={round}
          selected={path}
          onSelect={(chosen) => useSelected.setState({ [cwd]: chosen })}
          menuOf={(chosen) => fileMenu(cwd, chosen, tab)}
        />
      </div>
      <section className="review-file file-viewer" aria-label={t('File')}>
        {path ? (
          <>
            <header className="row">
              <span className="grow truncate mono">{path}</span>
              {fileMenu(cwd, path, tab).map((item) => (
                <IconButton key={item.label} icon={item.icon!} label={item.label} onClick={() => attempt(item.run())} />
              ))}
            </header>
            <Viewer key={path} cwd={cwd} path={path} round={round} />
          </>
        ) : (
          <EmptyState icon={File} title={t('Choose a file')}>
            {t('It is shown as it is on the disk now.')}
          </EmptyState>
        )}
      </section>
    </div>
  )
}
