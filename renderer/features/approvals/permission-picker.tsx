import { Eye, Hand, Moon, Shield, ShieldOff } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  DEFAULT_MODE,
  loggedMode,
  loggedPolicy,
  PERMISSION_PRESET_NAMES,
  PERMISSION_PRESETS,
  PRESET_WORDING,
  type PermissionPreset,
} from '#api/approvals'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { useIsLoaded, useOptionalProjection, useOptionalSession, useTab } from '../../app/session.tsx'
import { setTabOptions } from '../../app/state/tabs.ts'
import { fromHost, t } from '../../language/translate.ts'
import { confirm } from '../../ui/dialog.tsx'
import { Select } from '../../ui/menu.tsx'

declare module '../../app/state/tabs.ts' {
  interface NewSessionOptions {
    permissions?: PermissionPreset
  }
}

const LOOKS = {
  'read-only': { icon: Eye },
  careful: { icon: Hand },
  standard: { icon: Shield },
  unattended: { icon: Moon },
  'full-access': { icon: ShieldOff, danger: true },
}

const OPTIONS = PERMISSION_PRESET_NAMES.map((value) => ({
  value,
  ...LOOKS[value],
  label: fromHost(PRESET_WORDING[value].label),
  description: fromHost(PRESET_WORDING[value].description),
}))

const confirmFullAccess = (): Promise<boolean> =>
  confirm({
    title: t('Turn off the sandbox?'),
    description: t(
      'This agent and its subagents will be able to read your keys, change any of your files and use the network, without asking.',
    ),
    action: t('Turn off'),
    danger: true,
  })

export function PermissionPicker(): ReactNode {
  const tab = useTab()
  const session = useOptionalSession()
  const isLoaded = useIsLoaded()
  const { data: defaults } = useQuery('permissions.defaults', {})
  const mode = useOptionalProjection(loggedMode)?.mode ?? (isLoaded ? DEFAULT_MODE : defaults?.mode)
  const policy = useOptionalProjection(loggedPolicy)?.policy ?? defaults?.policy
  // A subagent follows the agent that started it.
  if (session?.parentId || !mode || (tab.sessionId && !isLoaded)) return null
  const withMode = PERMISSION_PRESET_NAMES.filter((name) => PERMISSION_PRESETS[name].mode === mode)
  const current = withMode.find((name) => PERMISSION_PRESETS[name].policy === policy) ?? withMode[0]

  async function choose(preset: PermissionPreset): Promise<void> {
    if (preset === 'full-access' && !(await confirmFullAccess())) return
    if (session) await call('permissions.set', { id: session.id, preset })
    else setTabOptions(tab, { permissions: preset })
  }
  const value = (!session && tab.options.permissions) || current
  return (
    <span className="permissions" data-preset={value}>
      <Select label={t('Permissions')} value={value} options={OPTIONS} onChange={choose} />
    </span>
  )
}
