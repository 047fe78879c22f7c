import { Cpu, FileWarning, Hourglass, KeyRound, Wrench } from 'lucide-react'
import { lazy, use, type ReactNode } from 'react'
import type { TurnEndItem } from '#api/conversation'
import type { SessionEvent } from '#api/log'
import { retryWait, type RetryWait } from '#api/retry'
import { call } from '../../app/connection.ts'
import { SessionContext, useOptionalProjection, useSession, useSessionScope } from '../../app/session.tsx'
import { openSettings } from '../../app/state/layout.ts'
import { errorText, t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { Callout } from '../../ui/callout.tsx'
import { formatDuration } from '../../ui/format.ts'
import { attempt } from '../../ui/toast.tsx'
import { useNow } from '../../ui/use-now.ts'
import { editBudget } from './budget.tsx'
import { useModelName } from './picker.tsx'
import { useModelSettings, useTabModel } from './state.ts'

const ConnectForm = lazy(() => import('./connect-form.tsx'))

const openModels = (): void => openSettings('models')

export function SettingsProblem(): ReactNode {
  const { problem, values } = useModelSettings() ?? {}
  if (!problem) return null
  return (
    <Callout icon={FileWarning} tone="danger" title={t('The settings file has a mistake')}>
      <p role="alert">{problem}</p>
      <p>{values ? t('The last good settings apply until you fix it.') : t('No model is used until you fix it.')}</p>
    </Callout>
  )
}

export function FirstRun(): ReactNode {
  const settings = useModelSettings()
  if (settings?.problem) return <SettingsProblem />
  if (!settings || settings.ready) return null
  return (
    <div className="stack">
      <h3>{t('Connect a model')}</h3>
      <ConnectForm />
    </div>
  )
}

export function SetupNotice(): ReactNode {
  const settings = useModelSettings()
  const model = useTabModel()
  if (settings?.problem) return <SettingsProblem />
  if (!settings || settings.ready || model?.provider !== settings.values?.model.provider) return null
  const action = <Button onClick={openModels}>{t('Connect a model')}</Button>
  return <Callout icon={KeyRound} tone="warn" title={t('This model’s provider is not set up')} actions={action} />
}

function Countdown({ wait: { error, attempt: next, maxAttempts, until } }: { wait: RetryWait }): ReactNode {
  const { id } = useSession()
  const seconds = Math.max(1, Math.ceil((until - useNow(500)) / 1000))
  const left = seconds < 60 ? `${seconds}s` : formatDuration(seconds * 1000)
  const action = <Button onClick={() => attempt(call('agents.retryNow', { id }))}>{t('Retry now')}</Button>
  return (
    <Callout
      icon={Hourglass}
      tone="warn"
      title={t('Attempt {next} of {maxAttempts} in {left}', { next, maxAttempts, left })}
      actions={action}
    >
      {errorText(error)}
    </Callout>
  )
}

export function RetryNotice(): ReactNode {
  const wait = useOptionalProjection(retryWait)
  return wait && !use(SessionContext)?.readOnly && <Countdown key={wait.until} wait={wait} />
}

const FIXED_IN_SETTINGS = /CREDENTIAL|NO_BALANCE|NO_PROVIDER|BAD_ENDPOINT|BAD_SETTINGS|STREAM_STALLED/

export function FailureRemedy({ item: { error } }: { item: TurnEndItem }): ReactNode {
  const { id } = useSession()
  if (useSessionScope().readOnly || !error) return null
  if (FIXED_IN_SETTINGS.test(error.code)) return <Button onClick={openModels}>{t('Open the model settings')}</Button>
  if (error.code !== 'BUDGET_EXCEEDED') return null
  return (
    <Button onClick={() => attempt(editBudget(id, () => call('agents.wake', { id })))}>{t('Raise the budget')}</Button>
  )
}

export function ModelSwitch({ event: { seq, data } }: { event: SessionEvent<'model/selected'> }): ReactNode {
  const name = useModelName(seq > 0 ? data.model : undefined)
  if (!name) return null
  return (
    <div className="row models-event">
      <Cpu />
      {data.model.effort
        ? t('Switched to {name}, effort {effort}', { name, effort: data.model.effort })
        : t('Switched to {name}', { name })}
    </div>
  )
}

const REPAIRS: Record<string, string> = {
  'image-rejected': t('The provider rejected an image, so the model no longer sees it'),
  'reasoning-rejected': t('The provider rejected earlier reasoning, so it is no longer sent'),
  'input-refused': t('The provider refused the latest input, so it is no longer sent'),
}

export function Repair({ event: { data } }: { event: SessionEvent<'surface/replace'> }): ReactNode {
  if (!Object.hasOwn(REPAIRS, data.reason)) return null
  return (
    <div className="row models-event">
      <Wrench />
      {REPAIRS[data.reason]}
    </div>
  )
}
