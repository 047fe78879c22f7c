import type { ReactNode } from 'react'
import { cacheHitRate, inputTokens, spending } from '#api/context'
import type { TurnEndItem } from '#api/conversation'
import type { Usage } from '#api/log'
import { useProjection, useSessionScope } from '../../app/session.tsx'
import { t } from '../../language/translate.ts'
import { formatCost, formatCount } from '../../ui/format.ts'

const COLUMNS: Record<string, (usage: Usage) => string> = {
  [t('Input')]: (usage) => formatCount(inputTokens(usage)),
  [t('Cached')]: (usage) => `${cacheHitRate(usage)}%`,
  [t('Output')]: ({ output }) => formatCount(output),
  [t('Cost')]: ({ cost }) => (cost === undefined ? '–' : formatCost(cost)),
}

export function UsageTable(): ReactNode {
  const { turn, session, running } = useProjection(spending)
  const rows = { [running ? t('This turn') : t('Last turn')]: turn, [t('Session')]: session }
  return (
    <table className="usage-table">
      <thead>
        <tr>
          <td />
          {Object.keys(COLUMNS).map((name) => (
            <th key={name}>{name}</th>
          ))}
        </tr>
      </thead>
      <tbody>
        {Object.entries(rows).map(([label, usage]) => (
          <tr key={label}>
            <th scope="row">{label}</th>
            {Object.entries(COLUMNS).map(([name, format]) => (
              <td key={name}>{format(usage)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  )
}

export function TurnUsage({ item }: { item: TurnEndItem }): ReactNode {
  const usage = useSessionScope().log.project(spending).turns.get(item.seq)
  if (!usage || inputTokens(usage) === 0) return null
  const tokens = t('{input} in ({percent}% cached) · {output} out', {
    input: formatCount(inputTokens(usage)),
    percent: cacheHitRate(usage),
    output: formatCount(usage.output),
  })
  return <span className="faint">{usage.cost ? `${tokens} · ${formatCost(usage.cost)}` : tokens}</span>
}
