import type { ReactNode } from 'react'
import type { Charts, Day } from '#api/learn'
import { locale, t } from '../../language/translate.ts'
import { formatCost, formatCount, formatDuration } from '../../ui/format.ts'

const DAY_MS = 86_400_000
const [MIN_COLUMNS, MAX_COLUMNS] = [14, 60]
const RANKED = 6
const dates = new Intl.DateTimeFormat(locale, { month: 'short', day: 'numeric', timeZone: 'UTC' })

interface Column extends Day {
  date: string
}

const percent = (share: number): string => `${Math.round(share * 100)}%`
const sum = (amounts: number[]): number => amounts.reduce((total, amount) => total + amount, 0)

/** One for each day up to the last, or for several days if there are too many. */
function columnsOf(days: Charts['days']): Column[] {
  const times = Object.keys(days).map(Date.parse)
  const last = Math.max(...times)
  const span = Math.max(MIN_COLUMNS, (last - Math.min(...times)) / DAY_MS + 1)
  const width = Math.ceil(span / MAX_COLUMNS)
  const columns = Array.from({ length: Math.ceil(span / width) }, (_, back) => ({
    date: dates.format(last - back * width * DAY_MS),
    cost: 0,
    input: 0,
    cached: 0,
  }))
  for (const [date, day] of Object.entries(days)) {
    const column = columns[Math.floor((last - Date.parse(date)) / DAY_MS / width)]!
    for (const field of ['cost', 'input', 'cached'] as const) column[field] += day[field]
  }
  return columns.reverse()
}

function Figure({ title, total, children }: { title: string; total: string; children: ReactNode }): ReactNode {
  return (
    <figure className="stack insight" aria-label={title}>
      <figcaption className="row">
        <span className="grow faint">{title}</span>
        <strong>{total}</strong>
      </figcaption>
      {children}
    </figure>
  )
}

function OverTime({
  columns,
  value,
  format,
  top,
}: {
  columns: Column[]
  value(column: Day): number
  format(amount: number): string
  top: number
}): ReactNode {
  const label = (column: Column): string => `${column.date}: ${format(value(column))}`
  return (
    <div className="chart faint">
      <span>{format(top)}</span>
      <svg
        role="img"
        aria-label={columns
          .filter(({ input }) => input)
          .map(label)
          .join(', ')}
        viewBox={`0 0 ${columns.length} 1`}
        preserveAspectRatio="none"
      >
        {columns.map((column, at) => {
          const height = Math.max(0.015, value(column) / (top || 1))
          return (
            column.input > 0 && (
              <rect key={at} x={at + 0.14} width={0.72} y={1 - height} height={height}>
                <title>{label(column)}</title>
              </rect>
            )
          )
        })}
      </svg>
      <div className="row">
        <span className="grow">{columns[0]!.date}</span>
        {columns.at(-1)!.date}
      </div>
    </div>
  )
}

function Ranking({
  rows,
  tone,
}: {
  rows: [name: string, amount: number, shown: string][]
  tone?: 'danger'
}): ReactNode {
  const ranked = rows.filter(([, amount]) => amount > 0).sort((a, b) => b[1] - a[1])
  if (ranked.length === 0) return <p className="faint">{t('None')}</p>
  return (
    <div className="ranking" role="list" data-tone={tone}>
      {ranked.slice(0, RANKED).map(([name, amount, shown]) => (
        <div key={name} role="listitem">
          <span className="truncate" title={name}>
            {name}
          </span>
          <svg aria-hidden>
            <rect width={percent(Math.max(0.01, amount / ranked[0]![1]))} height="100%" rx="2" />
          </svg>
          <span className="faint">{shown}</span>
        </div>
      ))}
    </div>
  )
}

export function ProjectCharts({ charts: { days, tools, waits } }: { charts: Charts }): ReactNode {
  const columns = Object.keys(days).length > 0 ? columnsOf(days) : []
  const total = (field: keyof Day): number => sum(columns.map((column) => column[field]))
  const used = Object.entries(tools)
  const times = Object.entries({ [t('The model')]: waits.model, [t('Waiting for you')]: waits.person }).concat(
    used.map(([name, { ms }]) => [name, ms]),
  )
  const failures = t('{failures} of {calls} calls', {
    failures: formatCount(sum(used.map(([, tool]) => tool.failures))),
    calls: formatCount(sum(used.map(([, { calls }]) => calls))),
  })
  return (
    <section className="insight-charts" aria-label={t('Charts')}>
      {total('input') > 0 && (
        <>
          <Figure title={t('Cost')} total={formatCost(total('cost'))}>
            <OverTime
              columns={columns}
              value={({ cost }) => cost}
              format={formatCost}
              top={Math.max(...columns.map(({ cost }) => cost))}
            />
          </Figure>
          <Figure title={t('Cache hit rate')} total={percent(total('cached') / total('input'))}>
            <OverTime columns={columns} value={({ cached, input }) => cached / input} format={percent} top={1} />
          </Figure>
        </>
      )}
      <Figure title={t('Failures by tool')} total={failures}>
        <Ranking
          tone="danger"
          rows={used.map(([name, tool]) => [
            name,
            tool.failures,
            t('{failures} of {calls}', { failures: formatCount(tool.failures), calls: formatCount(tool.calls) }),
          ])}
        />
      </Figure>
      <Figure title={t('Where the time goes')} total={formatDuration(sum(times.map(([, ms]) => ms)))}>
        <Ranking rows={times.map(([name, ms]) => [name, ms, formatDuration(ms)])} />
      </Figure>
    </section>
  )
}
