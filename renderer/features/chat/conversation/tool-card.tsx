import { FilePen, FileText, Globe, Search, SquareTerminal, Wrench, type LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ToolItem } from '#api/conversation'
import type { CardKind } from '#api/log'
import { useLive } from '../../../app/session.tsx'
import { Slot } from '../../../app/slot.tsx'
import { t } from '../../../language/translate.ts'
import { DiffStat } from '../../../ui/diff-view.tsx'
import { formatDuration } from '../../../ui/format.ts'
import { Badge, StatusDot } from '../../../ui/status.tsx'
import { DisclosureLine, useOpen } from './disclosure.tsx'
import { plainOutput, ToolBody } from './tool-body.tsx'

const ICONS: Record<CardKind, LucideIcon> = {
  terminal: SquareTerminal,
  diff: FilePen,
  read: FileText,
  search: Search,
  web: Globe,
  generic: Wrench,
}

const FAILURES: Record<string, string> = {
  DENIED: t('Denied'),
  CANCELLED: t('Stopped'),
  TOOL_NOT_STARTED: t('Not started'),
  TOOL_OUTCOME_UNKNOWN: t('Outcome unknown'),
}

/** A diff up to this long is shown without a click. */
const SHORT_DIFF_LINES = 16
const TAIL_LINES = 6
const SLOW_MS = 1000

function Outcome({ item: { result, startedAt } }: { item: ToolItem }): ReactNode {
  if (!result) return null
  const { view, errorCode, time } = result
  const took = time - (startedAt ?? time)
  const known = errorCode && FAILURES[errorCode]
  return (
    <span className="row tool-outcome">
      {view?.card === 'diff' && <DiffStat added={view.added} removed={view.removed} />}
      {view?.card === 'read' &&
        view.lastLine > 0 &&
        t('lines {firstLine}–{lastLine}', { firstLine: view.firstLine, lastLine: view.lastLine })}
      {view?.card === 'search' && t('{count} found', { count: `${view.hits.length}${view.truncated ? '+' : ''}` })}
      {known ? (
        <Badge tone="warn">{known}</Badge>
      ) : view?.card === 'terminal' && view.exitCode ? (
        <Badge tone="danger">{t('Exit {exitCode}', { exitCode: view.exitCode })}</Badge>
      ) : (
        errorCode && <Badge tone="danger">{t('Failed')}</Badge>
      )}
      {!known && took >= SLOW_MS && <span>{formatDuration(took)}</span>}
    </span>
  )
}

function firstLine(text: string): string {
  return text.trim().replace(/\s*\n.*/s, ' …')
}

function isShortDiff({ result }: ToolItem): boolean {
  const view = result?.view
  return (
    view?.card === 'diff' &&
    view.hunks.length > 0 &&
    view.hunks.reduce((sum, { lines }) => sum + lines.length, 0) <= SHORT_DIFF_LINES
  )
}

export function ToolCard({ item }: { item: ToolItem }): ReactNode {
  const { key, callId, name, card, title, state, depth } = item
  const [open, toggle] = useOpen(key, isShortDiff(item))
  const output = useLive((live) => live.find(({ stream }) => stream === callId)?.text)
  const Icon = ICONS[card]
  const label = name
    .replace(/^mcp__/, '')
    .replace('__', ': ')
    .replaceAll('_', ' ')
  return (
    <div
      className="tool"
      role="group"
      aria-label={`${label} ${firstLine(title)}`}
      data-state={state}
      style={{ marginLeft: depth * 22 }}
    >
      <DisclosureLine open={open} toggle={toggle}>
        {state === 'running' ? (
          <StatusDot status="running" />
        ) : state === 'pending' ? (
          <StatusDot status="idle" label={t('Not started yet')} />
        ) : (
          <Icon />
        )}
        <span className="chat-line-name">{label}</span>
        {title && title !== name && (
          <span className={card === 'generic' ? 'truncate' : 'truncate mono'}>{firstLine(title)}</span>
        )}
        <Outcome item={item} />
      </DisclosureLine>
      {open && <ToolBody item={item} output={output} />}
      {!open && output && (
        <pre className="tool-body tool-tail">
          {plainOutput(output.slice(-4000)).split('\n').slice(-TAIL_LINES).join('\n')}
        </pre>
      )}
      <Slot name="toolExtras" item={item} open={open} />
    </div>
  )
}
