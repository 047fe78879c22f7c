import { useMemo, type CSSProperties, type ReactNode } from 'react'
import type { DiffHunk } from '#api/log'
import { t } from '../language/translate.ts'
import { CodeLine, languageOf, useHighlight } from './highlight.tsx'
import { Lines } from './lines.tsx'

interface DiffRow {
  kind: 'same' | 'added' | 'removed' | 'note'
  text: string
  before?: number
  after?: number
}

function rowsOf({ oldStart, newStart, lines }: DiffHunk, index: number): DiffRow[] {
  let before = oldStart
  let after = newStart
  const rows = lines.map((line): DiffRow => {
    const text = line.slice(1).replace(/\r$/, '')
    if (line[0] === '+') return { kind: 'added', text, after: after++ }
    if (line[0] === '-') return { kind: 'removed', text, before: before++ }
    return line[0] === '\\' ? { kind: 'note', text } : { kind: 'same', text, before: before++, after: after++ }
  })
  return index > 0 ? [{ kind: 'note', text: '⋯' }, ...rows] : rows
}

const TAGS = { same: 'div', note: 'div', added: 'ins', removed: 'del' } as const

function Rows({ lines, language }: { lines: DiffRow[]; language?: string }): ReactNode {
  const tokens = useHighlight(lines.map(({ kind, text }) => (kind === 'note' ? '' : text)).join('\n'), language)
  return lines.map(({ kind, text, before, after }, index) => {
    const Tag = TAGS[kind]
    return (
      <Tag key={index} className="diff-row" data-kind={kind}>
        <span className="diff-gutter" data-before={before} data-after={after} />
        <CodeLine text={text} tokens={tokens?.[index]} />
      </Tag>
    )
  })
}

function Numbered({ path, label, rows }: { path: string; label: string; rows: DiffRow[] }): ReactNode {
  const width = (side: 'before' | 'after'): string => {
    const last = rows.findLast((row) => row[side] !== undefined)?.[side]
    return last === undefined ? '0ch' : `${String(last).length + 1.5}ch`
  }
  const gutters = { '--before': width('before'), '--after': width('after') } as CSSProperties
  return (
    <div className="code diff" role="group" aria-label={label} tabIndex={0} style={gutters}>
      <div>
        <Lines lines={rows} language={languageOf(path)} View={Rows} />
      </div>
    </div>
  )
}

/** A unified diff of any length. `path` picks the syntax colours. */
export function DiffView({ path, hunks }: { path: string; hunks: DiffHunk[] }): ReactNode {
  const rows = useMemo(() => hunks.flatMap(rowsOf), [hunks])
  return <Numbered path={path} label={t('Changes to {path}', { path })} rows={rows} />
}

export function FileView({ path, firstLine, lines }: { path: string; firstLine: number; lines: string[] }): ReactNode {
  const rows = lines.map((text, index): DiffRow => ({ kind: 'same', text, after: firstLine + index }))
  return <Numbered path={path} label={path} rows={rows} />
}

export function DiffStat({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="diff-stat" role="img" aria-label={t('{added} added, {removed} removed', { added, removed })}>
      {added > 0 && <span data-tone="ok">+{added}</span>}
      {removed > 0 && <span data-tone="danger">−{removed}</span>}
    </span>
  )
}
