import type { ReactNode } from 'react'
import { VList } from 'virtua'
import { t } from '../../language/translate.ts'
import { StatusIcon, type ListedFile } from './file-tree.tsx'
import './changes.css'

export interface ChecklistFile extends Pick<ListedFile, 'path' | 'status'> {
  isChecked: boolean
  isDisabled?: boolean
  extra?: ReactNode
}

const ROW_PX = 32
const SHOWN_ROWS = 8

export function FileChecklist(props: {
  files: ChecklistFile[]
  onToggle(path: string, isChecked: boolean): void
}): ReactNode {
  const { files, onToggle } = props
  const height = Math.min(files.length, SHOWN_ROWS + 0.5) * ROW_PX + 2
  return (
    <VList className="review-checklist" role="group" aria-label={t('Files')} style={{ height }} data={files}>
      {({ path, status, isChecked, isDisabled, extra }) => (
        <div key={path} className="row" style={{ height: ROW_PX }}>
          <label className="row grow" title={path}>
            <input
              type="checkbox"
              aria-label={path}
              checked={isChecked}
              disabled={isDisabled}
              onChange={({ target }) => onToggle(path, target.checked)}
            />
            <StatusIcon status={status} />
            <span className="truncate">{path}</span>
          </label>
          {extra}
        </div>
      )}
    </VList>
  )
}
