import { KeyRound, Plus, Trash2 } from 'lucide-react'
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react'
import type { ModelSettings, ProviderStatus } from '#api/endpoints/models'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { rich, t } from '../../language/translate.ts'
import { Button, IconButton } from '../../ui/button.tsx'
import { confirm, Dialog, showDialog } from '../../ui/dialog.tsx'
import { ErrorState, Loading } from '../../ui/empty-state.tsx'
import { Row, RowGroup } from '../../ui/rows.tsx'
import { attempt } from '../../ui/toast.tsx'
import { budgetText, showBudget } from './budget.tsx'
import ConnectForm from './connect-form.tsx'
import { SettingsProblem } from './notices.tsx'
import { ModelPicker } from './picker.tsx'
import { useAction, useModelSettings } from './state.ts'

function connect(provider?: string): void {
  showDialog((close) => (
    <Dialog title={t('Connect a provider')} onClose={close}>
      <ConnectForm provider={provider} onDone={close} />
    </Dialog>
  ))
}

function ProviderRow({
  provider: { id, name, source, url, problem, removable },
}: {
  provider: ProviderStatus
}): ReactNode {
  const { busy, error = problem, run } = useAction()
  const [answered, setAnswered] = useState<string>()

  async function remove(): Promise<void> {
    const description = t('Bridle forgets its key or address. Sessions that use it will need another model.')
    if (await confirm({ title: t('Remove {name}?', { name }), description, action: t('Remove'), danger: true }))
      await call('providers.remove', { id })
  }

  const description = (
    <>
      {[url, source].filter(Boolean).join(' · ')}
      <span className={error ? 'models-error' : 'models-ok'} role="status">
        {!busy && (error ?? (answered && t('{answered} answered.', { answered })))}
      </span>
    </>
  )
  return (
    <Row title={name} description={description}>
      <Button
        disabled={busy}
        aria-label={t('Test {name}', { name })}
        onClick={() => run(() => call('providers.test', { id }).then(setAnswered))}
      >
        {busy ? t('Testing…') : t('Test')}
      </Button>
      <IconButton icon={KeyRound} label={t('Change the key of {name}', { name })} onClick={() => connect(id)} />
      <IconButton
        icon={Trash2}
        label={t('Remove {name}', { name })}
        disabled={!removable}
        onClick={() => attempt(remove())}
      />
    </Row>
  )
}

function Providers({ settings }: { settings: ModelSettings }): ReactNode {
  const { data, error, reload } = useQuery('providers.list', {})
  const refresh = useEffectEvent(reload)
  useEffect(() => refresh(), [settings])
  if (error) return <ErrorState error={error} retry={reload} />
  const connected = data?.filter(({ ready, problem }) => ready || problem)
  return (
    <RowGroup title={t('Providers')}>
      {connected?.map((provider) => <ProviderRow key={provider.id} provider={provider} />) ?? <Loading />}
      <Row
        title={connected?.length === 0 ? t('No provider is set up yet') : t('Another provider')}
        description={t('A key, a sign-in, or a server such as Ollama, LM Studio or llama.cpp')}
      >
        <Button icon={Plus} onClick={() => connect()}>
          {t('Add a provider')}
        </Button>
      </Row>
    </RowGroup>
  )
}

function IdleLimit({ seconds }: { seconds: number }): ReactNode {
  function save(input: HTMLInputElement): void {
    if (input.reportValidity() && input.valueAsNumber !== seconds)
      attempt(call('settings.update', { idleSeconds: input.valueAsNumber }))
  }
  return (
    <Row
      title={t('Idle limit')}
      description={t('Seconds of silence before a request is sent again. 0 means no limit.')}
    >
      <input
        key={seconds}
        className="input models-number"
        aria-label={t('Idle limit in seconds')}
        type="number"
        required
        min={0}
        max={86_400}
        step="any"
        defaultValue={seconds}
        onBlur={({ currentTarget }) => save(currentTarget)}
        onKeyDown={({ key, currentTarget }) => key === 'Enter' && save(currentTarget)}
      />
    </Row>
  )
}

export default function ModelsPage(): ReactNode {
  const settings = useModelSettings()
  if (!settings) return <Loading />
  const { values, file } = settings
  if (!values) return <SettingsProblem />
  const editBudget = (): void =>
    showBudget({
      limit: values.budget,
      description: t('For each session that has no budget of its own, with its subagents.'),
      save: (budget) => call('settings.update', { budget }),
    })
  return (
    <>
      <SettingsProblem />
      <Providers settings={settings} />
      <RowGroup title={t('Requests')}>
        <Row title={t('Model for new agents')}>
          <ModelPicker
            model={values.model}
            variant="secondary"
            onChange={(model) => call('settings.update', { model })}
          />
        </Row>
        <Row title={t('Budget for a session')} description={budgetText(values.budget) || t('No limit')}>
          <Button aria-label={t('Change the budget')} onClick={editBudget}>
            {t('Change')}
          </Button>
        </Row>
        <IdleLimit seconds={values.idleSeconds} />
      </RowGroup>
      <p className="faint">
        {rich('These settings are in {file}, which you can edit while Bridle runs. Keys are not.', {
          file: <span className="mono">{file}</span>,
        })}
      </p>
    </>
  )
}
