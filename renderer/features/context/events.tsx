import { FoldVertical, SquareSlash } from 'lucide-react'
import type { ReactNode } from 'react'
import { compactionLock } from '#api/context'
import type { SessionEvent } from '#api/log'
import { call } from '../../app/connection.ts'
import { useProjection, useSession, useSessionScope } from '../../app/session.tsx'
import { errorText, t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import { Dialog, showDialog } from '../../ui/dialog.tsx'
import { formatCount } from '../../ui/format.ts'
import { Markdown } from '../../ui/markdown.tsx'
import { StatusDot } from '../../ui/status.tsx'
import { attempt } from '../../ui/toast.tsx'

export function CompactionStarted({ event }: { event: SessionEvent<'compaction/start'> }): ReactNode {
  const { id } = useSession()
  const { readOnly } = useSessionScope()
  if (useProjection(compactionLock) !== event.data) return null
  return (
    <div className="row compaction">
      <StatusDot status="running" label={t('Working')} />
      {t('Compacting the context…')}
      {!readOnly && event.data.reason === 'manual' && (
        <Button variant="ghost" onClick={() => attempt(call('agents.stop', { id }))}>
          {t('Stop')}
        </Button>
      )}
    </div>
  )
}

function showSummary(summary: string): void {
  const [notes = '', ...requests] = summary.split(/\n<request>\n([^]*?)\n<\/request>/).filter(Boolean)
  showDialog((close) => (
    <Dialog
      title={t('Summary')}
      description={t('The agent reads this in place of the older messages, which stay in the log.')}
      wide
      onClose={close}
    >
      {/* The first line is addressed to the model. */}
      <Markdown text={notes.slice(notes.indexOf('\n'))} />
      {requests.length > 0 && <h3>{t('Kept word for word')}</h3>}
      {requests.map((text, index) => (
        <blockquote key={index} className="kept-request">
          {text}
        </blockquote>
      ))}
    </Dialog>
  ))
}

export function CompactionEnded({ event }: { event: SessionEvent<'compaction/end'> }): ReactNode {
  const { before, after, summary, error } = event.data
  const change = { before: formatCount(before), after: formatCount(after) }
  return (
    <div className="row compaction">
      <FoldVertical />
      <span>
        {error
          ? t('Not compacted. {problem}', { problem: errorText(error) })
          : summary
            ? t('Compacted: {before} → {after} tokens', change)
            : t('Old tool results shortened: {before} → {after} tokens', change)}
      </span>
      {summary && (
        <Button variant="ghost" onClick={() => showSummary(summary)}>
          {t('Read summary')}
        </Button>
      )}
    </div>
  )
}

export function CommandOutput({ event: { data } }: { event: SessionEvent<'command/output'> }): ReactNode {
  // The row of the compaction itself says more.
  if (data.name === 'compact') return null
  return (
    <Callout icon={SquareSlash} title={`/${data.name}`}>
      <div className="command-output">{data.output}</div>
    </Callout>
  )
}
