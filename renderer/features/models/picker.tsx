import { Brain, ChevronDown, Cpu } from 'lucide-react'
import { lazy, type ReactNode } from 'react'
import type { ModelRef } from '#api/log'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { useTab } from '../../app/session.tsx'
import { setTabOptions } from '../../app/state/tabs.ts'
import { t } from '../../language/translate.ts'
import { Button } from '../../ui/button.tsx'
import { showDialog } from '../../ui/dialog.tsx'
import { Select } from '../../ui/menu.tsx'
import { useTabModel } from './state.ts'

const ModelDialog = lazy(() => import('./model-dialog.tsx'))

const EFFORTS: Record<string, string> = {
  off: t('Off'),
  minimal: t('Minimal'),
  low: t('Low'),
  medium: t('Medium'),
  high: t('High'),
  xhigh: t('Extra high'),
  max: t('Max'),
}

export function useModelName(model: ModelRef | undefined): string | undefined {
  return useQuery('models.get', model).data?.name ?? model?.id
}

interface PickerProps {
  model: ModelRef
  variant: 'ghost' | 'secondary'
  onChange(model: ModelRef): unknown
}

export function ModelPicker({ model, variant, onChange }: PickerProps): ReactNode {
  const { data: info } = useQuery('models.get', { provider: model.provider, id: model.id })
  const name = info?.name ?? model.id
  const open = (): void => showDialog((close) => <ModelDialog current={model} onChoose={onChange} onClose={close} />)
  return (
    <>
      <Button
        className="select"
        variant={variant}
        icon={Cpu}
        aria-label={t('Model: {name}', { name })}
        title={t('Model')}
        onClick={open}
      >
        <span className="truncate">{name}</span>
        <ChevronDown className="select-arrow" />
      </Button>
      {info && info.efforts.length > 0 && (
        <Select
          label={t('Effort')}
          icon={Brain}
          variant={variant}
          value={model.effort ?? info.defaultEffort}
          options={info.efforts.map((value) => ({
            value,
            label: EFFORTS[value] ?? value.replace(/^./, (first) => first.toUpperCase()),
          }))}
          onChange={(effort) => onChange({ ...model, effort })}
        />
      )}
    </>
  )
}

export function TabModelPicker(): ReactNode {
  const tab = useTab()
  const model = useTabModel()
  const { sessionId: id } = tab
  const choose = (chosen: ModelRef): unknown =>
    id ? call('agents.selectModel', { id, model: chosen }) : setTabOptions(tab, { model: chosen })
  return model && <ModelPicker model={model} variant="ghost" onChange={choose} />
}
