import { Plus } from 'lucide-react'
import { Fragment, useMemo, type CSSProperties, type ReactNode } from 'react'
import { VList } from 'virtua'
import type { DiffHunk } from '#api/log'
import { t } from '../../language/translate.ts'
import { languageOf, useHighlight } from '../../ui/highlight.tsx'
import type { Token } from '../../ui/highlight.worker.ts'
import { blocksOf, changedWords, type Block, type Line, type Range } from './diff-rows.ts'
import { arrowsMove } from './keys.ts'

export interface DiffExtras {
  hunkActions?(hunk: number): ReactNode
  /** Makes a button of each line's number. */
  onComment?(line: Line): void
  underLine?(line: Line): ReactNode
}

const LINE_PX = 19
const TAGS = { same: 'div', added: 'ins', removed: 'del' } as const

/** The syntax colours, cut where a changed word starts or ends. */
function pieces(text: string, tokens: Token[] | undefined, words: Range[]): ReactNode {
  const parts: Token[] = tokens?.map(([part]) => part).join('') === text ? tokens : [[text, '']]
  let end = 0
  return parts.flatMap(([part, className]) => {
    const start = end
    end += part.length
    const cuts = [...new Set([start, ...words.flat().filter((cut) => cut > start && cut < end), end])]
    return cuts.slice(0, -1).map((from, index) => {
      const Tag = words.some(([first, last]) => from >= first && from < last) ? 'mark' : 'span'
      return (
        <Tag key={from} className={className || undefined}>
          {text.slice(from, cuts[index + 1])}
        </Tag>
      )
    })
  })
}

function Text({ line, tokens }: { line: Line; tokens?: Token[] }): ReactNode {
  return useMemo(() => pieces(line.text, tokens, changedWords(line)), [line, tokens])
}

/** Each side is coloured as the text that it was, so that a string opened on one does not run into the other. */
function useSide(lines: Line[], side: 'before' | 'after', language: string): [Line, Token[] | undefined][] {
  const own = lines.filter((line) => line[side])
  const tokens = useHighlight(own.map(({ text }) => text).join('\n'), language)
  return own.map((line, index) => [line, tokens?.[index]])
}

function BlockView({ block, path, extras }: { block: Block; path: string; extras: DiffExtras }): ReactNode {
  const { hunkActions, onComment, underLine } = extras
  const lines = [...new Set(block.rows.flat())].filter((line) => line !== undefined)
  const tokens = new Map([...useSide(lines, 'before', languageOf(path)), ...useSide(lines, 'after', languageOf(path))])

  function cell(line: Line | undefined, column: number, row: unknown[]): ReactNode {
    if (!line) return <div key={column} className="review-line" data-kind="none" />
    const Tag = TAGS[line.kind]
    const numbers = row.length === 1 ? [line.before, line.after] : [column === 0 ? line.before : line.after]
    const gutter = numbers.map((number, index) => <span key={index} data-number={number} />)
    return (
      <Tag key={column} className="review-line" data-kind={line.kind}>
        {onComment ? (
          <button
            className="review-gutter"
            aria-label={
              line.after
                ? t('Comment on line {line}', { line: line.after })
                : t('Comment on removed line {line}', { line: line.before })
            }
            tabIndex={block.heading && line === lines[0] ? 0 : -1}
            onClick={() => onComment(line)}
          >
            <Plus />
            {gutter}
          </button>
        ) : (
          <span className="review-gutter">{gutter}</span>
        )}
        <span className="review-text" data-note={line.note}>
          <Text line={line} tokens={tokens.get(line)} />
        </span>
      </Tag>
    )
  }

  return (
    <>
      {block.heading && (
        <div className="row review-hunk">
          <span className="grow">{block.heading}</span>
          {hunkActions?.(block.hunk)}
        </div>
      )}
      {block.rows.map((row, index) => (
        <Fragment key={index}>
          <div className="review-row">{row.map(cell)}</div>
          {[...new Set(row)].map((line, column) => (
            <Fragment key={column}>{line && underLine?.(line)}</Fragment>
          ))}
        </Fragment>
      ))}
    </>
  )
}

interface DiffLinesProps extends DiffExtras {
  path: string
  hunks: DiffHunk[]
  isSplit: boolean
}

/** Fills its parent, and draws only what is in view. */
export function DiffLines({ path, hunks, isSplit, ...extras }: DiffLinesProps): ReactNode {
  const blocks = useMemo(() => blocksOf(hunks, isSplit), [hunks, isSplit])
  const { oldStart, newStart, lines } = hunks.at(-1)!
  const digits = String(Math.max(oldStart, newStart) + lines.length).length
  return (
    <VList
      className="review-lines"
      role="group"
      aria-label={t('Changes to {path}', { path })}
      tabIndex={0}
      style={{ '--digits': `${Math.max(2, digits) + 1}ch` } as CSSProperties}
      onKeyDown={arrowsMove('button.review-gutter')}
      data={blocks}
      // Without an estimate, the list would start by drawing dozens of blocks.
      itemSize={(LINE_PX * blocks.reduce((sum, { rows }) => sum + rows.length, 0)) / blocks.length}
    >
      {(block, index) => <BlockView key={index} block={block} path={path} extras={extras} />}
    </VList>
  )
}
