import type { ReactNode } from 'react'
import type { Integrations } from '#api/endpoints/integrations'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { fromHost, t } from '../../language/translate.ts'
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
        description={keySource ? t('Uses the key that it has under Models.') : t('Has no key under Models.')}
      />
    )
  const setKey = (key: string): void => save(call('webSearch.setKey', { provider: id, key }))
  const isSaved = keySource === 'saved key'
  return (
    <Row
      title={name}
      description={
        isSaved ? t('Its key is saved.') : keySource ? t('Uses {keySource}.', { keySource }) : t('Needs a key.')
      }
    >
      {isSaved ? (
        <Button onClick={() => setKey('')}>{t('Remove key')}</Button>
      ) : (
        <form className="row" action={(form) => setKey(form.get('key') as string)}>
          <input
            className="input"
            name="key"
            type="password"
            required
            autoComplete="off"
            placeholder={t('API key')}
            aria-label={t('{name} key', { name })}
          />
          <Button type="submit">{t('Save')}</Button>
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
      {isOn && <Badge tone="ok">{t('On')}</Badge>}
      <Button
        aria-label={isOn ? t('Turn off {name}', { name }) : t('Turn on {name}', { name })}
        onClick={() => save(call('integrations.enable', { section, id, enabled: !isOn }))}
      >
        {isOn ? t('Turn off') : t('Turn on')}
      </Button>
    </>
  )
  const choices = [{ id: 'auto', name: t('Automatic') }, ...search.providers, { id: 'off', name: t('Off') }]
  const missing = servers.filter(({ state }) => state === 'missing').map(({ name }) => name)
  return (
    <>
      <RowGroup title={t('Web search')}>
        <Row
          title={t('Provider')}
          description={t('Automatic takes the first that has a key, and DeepSeek only for its own models.')}
        >
          <Select
            label={t('Search provider')}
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
      <RowGroup title={t('Other agents as subagents')}>
        {agents.map(({ id, name, enabled, installed, install, limits, command }) => (
          <Row
            key={id}
            title={name}
            description={
              <>
                {t('Runs outside Bridle’s sandbox, with your rights. {limits}', { limits: fromHost(limits) })}
                {!installed && (
                  <div className="mono">{install ?? t('{command} was not found.', { command: command[0] })}</div>
                )}
              </>
            }
          >
            {!installed && install && <CopyButton text={install} />}
            {!installed && <Badge tone="warn">{t('Not installed')}</Badge>}
            {(installed || enabled) && toggle('agents', id, name, enabled)}
          </Row>
        ))}
      </RowGroup>
      <RowGroup title={t('Language servers')}>
        {servers
          .filter(({ state }) => state !== 'missing')
          .map(({ name, extensions, state }) => (
            <Row key={name} title={name} description={extensions.map((extension) => `.${extension}`).join(' ')}>
              {toggle('lsp', name, name, state === 'found')}
            </Row>
          ))}
        {missing.length > 0 && (
          <Row
            title={t('Not on your PATH')}
            description={t('{missing}. Add any other under lsp in settings.yaml.', { missing: missing.join(', ') })}
          />
        )}
      </RowGroup>
    </>
  )
}
