import { KeyRound, Plus, Trash2 } from 'lucide-react'
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react'
import type { ModelSettings, ProviderStatus } from '#api/endpoints/models'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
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
    <Dialog title="Connect a provider" onClose={close}>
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
    const description = 'Bridle forgets its key or address. Sessions that use it will need another model.'
    if (await confirm({ title: `Remove ${name}?`, description, action: 'Remove', danger: true }))
      await call('providers.remove', { id })
  }

  const description = (
    <>
      {[url, source].filter(Boolean).join(' · ')}
      <span className={error ? 'models-error' : 'models-ok'} role="status">
        {!busy && (error ?? (answered && `${answered} answered.`))}
      </span>
    </>
  )
  return (
    <Row title={name} description={description}>
      <Button
        disabled={busy}
        aria-label={`Test ${name}`}
        onClick={() => run(() => call('providers.test', { id }).then(setAnswered))}
      >
        {busy ? 'Testing…' : 'Test'}
      </Button>
      <IconButton icon={KeyRound} label={`Change the key of ${name}`} onClick={() => connect(id)} />
      <IconButton icon={Trash2} label={`Remove ${name}`} disabled={!removable} onClick={() => attempt(remove())} />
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
    <RowGroup title="Providers">
      {connected?.map((provider) => <ProviderRow key={provider.id} provider={provider} />) ?? <Loading />}
      <Row
        title={connected?.length === 0 ? 'No provider is set up yet' : 'Another provider'}
        description="A key, a sign-in, or a server such as Ollama, LM Studio or llama.cpp"
      >
        <Button icon={Plus} onClick={() => connect()}>
          Add a provider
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
    <Row title="Idle limit" description="Seconds of silence before a request is sent again. 0 means no limit.">
      <input
        key={seconds}
        className="input models-number"
        aria-label="Idle limit in seconds"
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
      description: 'For each session that has no budget of its own, with its subagents.',
      save: (budget) => call('settings.update', { budget }),
    })
  return (
    <>
      <SettingsProblem />
      <Providers settings={settings} />
      <RowGroup title="Requests">
        <Row title="Model for new agents">
          <ModelPicker
            model={values.model}
            variant="secondary"
            onChange={(model) => call('settings.update', { model })}
          />
        </Row>
        <Row title="Budget for a session" description={budgetText(values.budget) || 'No limit'}>
          <Button aria-label="Change the budget" onClick={editBudget}>
            Change
          </Button>
        </Row>
        <IdleLimit seconds={values.idleSeconds} />
      </RowGroup>
      <p className="faint">
        These settings are in <span className="mono">{file}</span>, which you can edit while Bridle runs. Keys are not.
      </p>
    </>
  )
}
