import type { ReactNode } from 'react'
import type { Integrations } from '#api/endpoints/integrations'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { Button, CopyButton } from '../../ui/button.tsx'
import { ErrorState, Loading } from '../../ui/empty-state.tsx'
import { Select } from '../../ui/menu.tsx'
import { Row, RowGroup } from '../../ui/rows.tsx'
import { Badge } from '../../ui/status.tsx'
import { attempt } from '../../ui/toast.tsx'

/** Reports a failure, and shows the page as it is afterwards. */
type Save = (change: Promise<unknown>) => void

function KeyRow({
  provider: { id, name, keySource },
  save,
}: {
  provider: Integrations['search']['providers'][number]
  save: Save
}): ReactNode {
  if (id !== 'exa' && id !== 'perplexity')
    return (
      <Row
        title={name}
        description={keySource ? 'Uses the key that it has under Models.' : 'Has no key under Models.'}
      />
    )
  const setKey = (key: string): void => save(call('webSearch.setKey', { provider: id, key }))
  const isSaved = keySource === 'saved key'
  return (
    <Row title={name} description={isSaved ? 'Its key is saved.' : keySource ? `Uses ${keySource}.` : 'Needs a key.'}>
      {isSaved ? (
        <Button onClick={() => setKey('')}>Remove key</Button>
      ) : (
        <form className="row" action={(form) => setKey(form.get('key') as string)}>
          <input
            className="input"
            name="key"
            type="password"
            required
            autoComplete="off"
            placeholder="API key"
            aria-label={`${name} key`}
          />
          <Button type="submit">Save</Button>
        </form>
      )}
    </Row>
  )
}

export default function IntegrationsPage(): ReactNode {
  const { data, error, reload } = useQuery('integrations.list', {})
  if (error) return <ErrorState error={error} retry={reload} />
  if (!data) return <Loading />
  const { search, servers, agents } = data
  const save: Save = (change) => attempt(change.finally(reload))
  const toggle = (section: 'lsp' | 'agents', id: string, name: string, isOn: boolean): ReactNode => (
    <>
      {isOn && <Badge tone="ok">On</Badge>}
      <Button
        aria-label={`Turn ${isOn ? 'off' : 'on'} ${name}`}
        onClick={() => save(call('integrations.enable', { section, id, enabled: !isOn }))}
      >
        {isOn ? 'Turn off' : 'Turn on'}
      </Button>
    </>
  )
  const choices = [{ id: 'auto', name: 'Automatic' }, ...search.providers, { id: 'off', name: 'Off' }]
  const missing = servers.filter(({ state }) => state === 'missing').map(({ name }) => name)
  return (
    <>
      <RowGroup title="Web search">
        <Row
          title="Provider"
          description="Automatic takes the first that has a key, and DeepSeek only for its own models."
        >
          <Select
            label="Search provider"
            variant="secondary"
            value={search.choice}
            options={choices.map(({ id, name }) => ({ value: id, label: name }))}
            onChange={(choice) => save(call('webSearch.choose', { choice }))}
          />
        </Row>
        {search.providers.map((provider) => (
          <KeyRow key={provider.id} provider={provider} save={save} />
        ))}
      </RowGroup>
      <RowGroup title="Other agents as subagents">
        {agents.map(({ id, name, enabled, installed, install, limits, command }) => (
          <Row
            key={id}
            title={name}
            description={
              <>
                Runs outside Bridle’s sandbox, with your rights. {limits}
                {!installed && <div className="mono">{install ?? `${command[0]} was not found.`}</div>}
              </>
            }
          >
            {!installed && install && <CopyButton text={install} />}
            {!installed && <Badge tone="warn">Not installed</Badge>}
            {(installed || enabled) && toggle('agents', id, name, enabled)}
          </Row>
        ))}
      </RowGroup>
      <RowGroup title="Language servers">
        {servers
          .filter(({ state }) => state !== 'missing')
          .map(({ name, extensions, state }) => (
            <Row key={name} title={name} description={extensions.map((extension) => `.${extension}`).join(' ')}>
              {toggle('lsp', name, name, state === 'found')}
            </Row>
          ))}
        {missing.length > 0 && (
          <Row
            title="Not on your PATH"
            description={`${missing.join(', ')}. Add any other under lsp in settings.yaml.`}
          />
        )}
      </RowGroup>
    </>
  )
}
