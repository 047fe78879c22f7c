import { ChevronRight, CircleAlert } from 'lucide-react'
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react'
import type { Input } from '#api/contract'
import type { RowInfo } from '#api/plugins'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { fromHost, rich, t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import { ErrorState, Loading } from '../../ui/empty-state.tsx'
import { Select } from '../../ui/menu.tsx'
import { Row, RowGroup } from '../../ui/rows.tsx'
import { Badge } from '../../ui/status.tsx'
import { attempt } from '../../ui/toast.tsx'
import { SchemaForm } from './schema-form.tsx'
import { usePluginStatus } from './state.ts'
import './plugins.css'

const HOLDUPS = {
  failed: ['danger', t('Not applied')],
  waiting: ['accent', t('Waiting for agents')],
  restart: ['warn', t('Needs a restart')],
} as const

function PluginRow({ row }: { row: RowInfo }): ReactNode {
  const { id, plugin, disabled, schema, config } = row
  const [open, setOpen] = useState(false)
  const holdup = usePluginStatus(({ holdups }) => holdups.find((each) => each.id === id))
  const name = id.replace(/^[^/]+\//, '')
  const change = (fields: Omit<Input<'plugins.change'>, 'id'>): Promise<void> =>
    call('plugins.change', { id, ...fields })
  return (
    <div className="plugin-row" role="group" aria-label={name}>
      <Row title={name} description={holdup?.message ?? (plugin !== name && plugin)}>
        {holdup && <Badge tone={HOLDUPS[holdup.kind][0]}>{HOLDUPS[holdup.kind][1]}</Badge>}
        {schema && (
          <Button variant="ghost" aria-expanded={open} onClick={() => setOpen(!open)}>
            {t('Configure')} <ChevronRight className="chevron" />
          </Button>
        )}
        <input
          type="checkbox"
          role="switch"
          className="plugin-switch"
          aria-label={t('Run {name}', { name })}
          aria-checked={!disabled}
          checked={!disabled}
          onChange={() => attempt(change({ disabled: !disabled }))}
        />
      </Row>
      {open && schema && <SchemaForm schema={schema} config={config} save={(next) => change({ config: next })} />}
    </div>
  )
}

export default function PluginsPage(): ReactNode {
  const { data: trees, error, reload } = useQuery('plugins.trees', {})
  const holdups = usePluginStatus((status) => status.holdups)
  const [chosen, setChosen] = useState('')
  const [filter, setFilter] = useState('')
  const refresh = useEffectEvent(reload)
  useEffect(() => usePluginStatus.subscribe(() => refresh()), [])
  if (error) return <ErrorState error={error} retry={reload} />
  if (!trees) return <Loading />

  const options = trees.map(({ kind, name, description }) => ({
    value: `${kind} ${name}`,
    label: kind === 'profile' ? t('The {name} profile', { name }) : t('The {name} preset', { name }),
    description,
  }))
  const at = Math.max(
    0,
    options.findIndex(({ value }) => value === chosen),
  )
  const shown = trees[at]!.rows.filter(({ id }) => id.includes(filter.trim().toLowerCase()))
  const groups = Map.groupBy(
    shown.toSorted((a, b) => Number(a.builtIn) - Number(b.builtIn)),
    ({ builtIn, origin }) => (builtIn ? origin : t('Yours')),
  )
  return (
    <>
      <p className="faint">
        {rich(
          'Everything in Bridle is a plugin. The profile serves all agents; a preset is what one agent gets. Changes are saved in patch.yml. Add your own with {code}.',
          { code: <code>bridle plugin add</code> },
        )}
      </p>
      {holdups
        .filter(({ id }) => !shown.some((row) => row.id === id))
        .map(({ id, kind, message }) => (
          <Callout
            key={`${id} ${message}`}
            icon={CircleAlert}
            tone={HOLDUPS[kind][0]}
            title={`${HOLDUPS[kind][1]}${id ? `: ${id}` : ''}`}
          >
            {message}
          </Callout>
        ))}
      <div className="row">
        <Select
          label={t('Tree')}
          variant="secondary"
          value={options[at]!.value}
          options={options}
          onChange={setChosen}
        />
        <input
          className="input grow"
          type="search"
          aria-label={t('Filter plugins')}
          placeholder={t('Filter')}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      </div>
      {[...groups].map(([title, rows]) => (
        <RowGroup
          key={title}
          title={fromHost(title.replaceAll('-', ' ').replace(/^./, (first) => first.toUpperCase()))}
        >
          {rows.map((row) => (
            <PluginRow key={row.id} row={row} />
          ))}
        </RowGroup>
      ))}
      {shown.length === 0 && (
        <p className="faint">{filter ? t('No plugin matches.') : fromHost(trees[at]!.description)}</p>
      )}
    </>
  )
}
