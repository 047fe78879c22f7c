import { Blocks } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Feature } from '../../app/feature.ts'
import { useQuery } from '../../app/queries.ts'
import { useOptionalSession, useTab } from '../../app/session.tsx'
import { setTabOptions } from '../../app/state/tabs.ts'
import { fromHost, t } from '../../language/translate.ts'
import { Select } from '../../ui/menu.tsx'

const SHIPPED = new Map(
  Object.entries({ standard: t('Standard'), code: t('Code'), minimal: t('Minimal'), creator: t('Creator') }),
)

/** A session keeps its preset for good, so that its prompt and tools never change. */
function PresetPicker(): ReactNode {
  const tab = useTab()
  const session = useOptionalSession()
  const value = session?.preset ?? tab.options.preset ?? 'standard'
  const { data: presets = [{ name: value }] } = useQuery('presets.list', session ? undefined : {})
  const options = presets.map(({ name, description }) => ({
    value: name,
    label: SHIPPED.get(name) ?? name.replace(/^./, (first) => first.toUpperCase()),
    description: fromHost(description),
  }))
  return (
    <Select
      label={t('Preset')}
      icon={Blocks}
      value={value}
      options={options}
      disabled={Boolean(session)}
      onChange={(preset) => setTabOptions(tab, { preset })}
    />
  )
}

export default { order: 10, composerControls: [PresetPicker] } satisfies Feature
