import { Radar } from 'lucide-react'
import { useId, useState, type ReactNode } from 'react'
import type { LocalServer, ProviderStatus } from '#api/endpoints/models'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { fromHost, t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { ErrorState } from '../../ui/empty-state.tsx'
import { Field } from '../../ui/field.tsx'
import { Row } from '../../ui/rows.tsx'
import { toast } from '../../ui/toast.tsx'
import { SignIn } from './sign-in.tsx'
import { useAction, useModelSettings } from './state.ts'

const SERVER = '*'

function KeyForm({ provider, onDone }: { provider: ProviderStatus; onDone(): void }): ReactNode {
  const { id, name, ready, source, takesKey, signIns, defaultModel } = provider
  const [key, setKey] = useState('')
  const [method, setMethod] = useState<ProviderStatus['signIns'][number]['id']>()
  const { busy, error, run } = useAction()
  const needsDefault = useModelSettings()?.ready === false

  async function save(): Promise<void> {
    const warning = await call('providers.saveKey', { id, key })
    if (warning) toast(t('The key is saved, but its test failed. {warning}', { warning }), { tone: 'danger' })
    else toast(t('{name} is connected.', { name }))
    onDone()
  }

  async function adopt(): Promise<void> {
    const model = defaultModel ?? (await call('models.list', { provider: id }))[0]?.id ?? ''
    await call('settings.update', { model: { provider: id, id: model } })
    onDone()
  }

  if (method) return <SignIn id={id} method={method} onDone={onDone} onCancel={() => setMethod(undefined)} />
  return (
    <form className="stack" action={() => run(save)}>
      {takesKey && (
        <Field
          label={t('API key')}
          type="password"
          autoComplete="off"
          required
          hint={t('It is kept on this computer, and sent only to this provider.')}
          error={error}
          value={key}
          onChange={({ target }) => setKey(target.value)}
        />
      )}
      <div className="row models-actions">
        {takesKey && (
          <Button type="submit" variant="primary" disabled={busy}>
            {busy ? t('Testing…') : t('Test and save')}
          </Button>
        )}
        {signIns.map((each) => (
          <Button key={each.id} onClick={() => setMethod(each.id)}>
            {fromHost(each.label)}
          </Button>
        ))}
        {ready && needsDefault && (
          <Button onClick={() => run(adopt)}>{t('Use {source}', { source: source ?? name })}</Button>
        )}
      </div>
    </form>
  )
}

function ServerForm({ onDone }: { onDone(): void }): ReactNode {
  const [url, setUrl] = useState('')
  const [key, setKey] = useState('')
  const [found, setFound] = useState<LocalServer[]>()
  const { busy, error, run } = useAction()
  const add = (server: { url: string; key?: string }): void =>
    run(async () => {
      toast(t('The server is added, as {name}.', { name: await call('providers.addServer', server) }))
      onDone()
    })
  return (
    <form className="stack" action={() => add({ url, key })}>
      <Field
        label={t('Server URL')}
        required
        placeholder="http://localhost:11434/v1"
        error={error}
        value={url}
        onChange={({ target }) => setUrl(target.value)}
      />
      <Field
        label={t('API key, if it needs one')}
        type="password"
        autoComplete="off"
        value={key}
        onChange={({ target }) => setKey(target.value)}
      />
      <div className="row models-actions">
        <Button type="submit" variant="primary" disabled={busy}>
          {t('Connect')}
        </Button>
        <Button icon={Radar} disabled={busy} onClick={() => run(() => call('providers.findLocal', {}).then(setFound))}>
          {t('Find servers on this computer')}
        </Button>
      </div>
      {found?.length === 0 && (
        <p className="faint" role="status">
          {t('Ollama, LM Studio and llama.cpp did not answer on their usual ports.')}
        </p>
      )}
      {found?.map(({ id, name, url: at, models }) => (
        <Row key={id} title={name} description={models.join(', ') || t('It has no model yet')}>
          <Button disabled={busy || models.length === 0} onClick={() => add({ url: at })}>
            {t('Add {name}', { name })}
          </Button>
        </Row>
      ))}
    </form>
  )
}

/** A key, a sign-in or a server's address. */
export default function ConnectForm({
  provider: wanted,
  onDone = () => {},
}: {
  provider?: string
  onDone?(): void
}): ReactNode {
  const selectId = useId()
  const { data: providers, error, reload } = useQuery('providers.list', {})
  const [picked, setPicked] = useState(wanted)
  const needsDefault = useModelSettings()?.ready === false
  if (error) return <ErrorState error={error} retry={reload} />
  if (!providers) return <p className="faint">{t('Loading the providers…')}</p>
  // Where the default does not work, one whose key is already in the environment is the quickest start.
  const id = picked ?? (providers.find(({ ready }) => ready === needsDefault) ?? providers[0])?.id
  const provider = providers.find((each) => each.id === id)
  return (
    <div className="stack">
      <div className="row models-actions" role="group" aria-label={t('Kind of provider')}>
        <Button
          variant={provider ? 'secondary' : 'ghost'}
          aria-pressed={Boolean(provider)}
          onClick={() => setPicked(wanted)}
        >
          {t('Key or sign-in')}
        </Button>
        <Button variant={provider ? 'ghost' : 'secondary'} aria-pressed={!provider} onClick={() => setPicked(SERVER)}>
          {t('Local or compatible server')}
        </Button>
      </div>
      {provider && (
        <div className="field">
          <label htmlFor={selectId}>{t('Provider')}</label>
          <select id={selectId} className="input" value={id} onChange={({ target }) => setPicked(target.value)}>
            {providers.map((each) => (
              <option key={each.id} value={each.id}>
                {each.name}
              </option>
            ))}
          </select>
        </div>
      )}
      {provider?.problem && <p className="models-error">{provider.problem}</p>}
      {provider ? <KeyForm key={id} provider={provider} onDone={onDone} /> : <ServerForm onDone={onDone} />}
    </div>
  )
}
