import { FoldVertical } from 'lucide-react'
import { Popover } from 'radix-ui'
import type { CSSProperties, ReactNode } from 'react'
import { breakdown, meter, usedTokens } from '#api/context'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { useOptionalProjection, useOptionalSession, useProjection, useSession } from '../../app/session.tsx'
import { fromHost, t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { formatCount } from '../../ui/format.ts'
import { attempt } from '../../ui/toast.tsx'
import { UsageTable } from './usage.tsx'

/** The share of the way to compaction at which the gauge changes colour. */
const NEARLY_FULL = 0.85

function Details({ window, compactAt }: { window: number; compactAt: number }): ReactNode {
  const { id, status } = useSession()
  const filled = useProjection(meter)
  const parts = breakdown(filled)
  return (
    <>
      <div className="row">
        <h3 className="grow">{t('Context')}</h3>
        <span className="faint">
          {t('{filled} of {window} tokens', { filled: formatCount(usedTokens(filled)), window: formatCount(window) })}
        </span>
      </div>
      <div className="context-bar">
        {parts.map(({ part, tokens }) => (
          <span key={part} data-part={part} style={{ width: `${(100 * tokens) / window}%` }} />
        ))}
      </div>
      <ul className="context-parts">
        {parts.map(({ part, label, tokens }) => (
          <li key={part} className="row">
            <span data-part={part} />
            <span className="grow">{fromHost(label)}</span>
            <span className="faint">{formatCount(tokens)}</span>
          </li>
        ))}
      </ul>
      <div className="row">
        <span className="grow faint">{t('Compacts at {compactAt}', { compactAt: formatCount(compactAt) })}</span>
        <Popover.Close asChild>
          <Button
            icon={FoldVertical}
            disabled={status === 'running'}
            onClick={() => attempt(call('agents.send', { id, text: '/compact' }))}
          >
            {t('Compact now')}
          </Button>
        </Popover.Close>
      </div>
      <UsageTable />
    </>
  )
}

export function Gauge(): ReactNode {
  const model = useOptionalSession()?.model
  const filled = useOptionalProjection(meter)
  const { data: limits } = useQuery('context.limits', model && { model })
  const used = filled ? usedTokens(filled) : 0
  if (!limits || used === 0) return null
  const percent = Math.min(100, Math.ceil((100 * used) / limits.window))
  return (
    <Popover.Root>
      <Popover.Trigger asChild>
        <Button variant="ghost" aria-label={t('Context: {percent}% full', { percent })} title={t('Context and usage')}>
          <span
            className="context-ring"
            data-tone={used > limits.compactAt * NEARLY_FULL ? 'warn' : 'accent'}
            style={{ '--filled': `${percent}%` } as CSSProperties}
          />
          {percent}%
        </Button>
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="floating stack context-details"
          aria-label={t('Context and usage')}
          side="top"
          align="end"
          sideOffset={8}
          collisionPadding={8}
        >
          <Details {...limits} />
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  )
}
