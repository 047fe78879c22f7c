import { Eye, Hand, Moon, Shield, ShieldOff } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  DEFAULT_MODE,
  loggedMode,
  loggedPolicy,
  PERMISSION_PRESET_NAMES,
  PERMISSION_PRESETS,
  type PermissionPreset,
} from '#api/approvals'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { useOptionalProjection, useOptionalSession, useTab } from '../../app/session.tsx'
import { setTabOptions } from '../../app/state/tabs.ts'
import { confirm } from '../../ui/dialog.tsx'
import { Select } from '../../ui/menu.tsx'

declare module '../../app/state/tabs.ts' {
  interface NewSessionOptions {
    permissions?: PermissionPreset
  }
}

const LOOKS = {
  'read-only': { icon: Eye, label: 'Read only', description: 'Looks, and asks before it changes anything.' },
  careful: { icon: Hand, label: 'Careful', description: 'Sandboxed, and asks before every command and change.' },
  standard: {
    icon: Shield,
    label: 'Sandboxed',
    description: 'Works in the project; asks for the network or other paths.',
  },
  unattended: {
    icon: Moon,
    label: 'Unattended',
    description: 'Sandboxed, and never asks: what no rule allows is refused.',
  },
  'full-access': { icon: ShieldOff, label: 'Full access', description: 'No sandbox. It can do all that you can.' },
}

const OPTIONS = PERMISSION_PRESET_NAMES.map((value) => ({ value, ...LOOKS[value] }))

const confirmFullAccess = (): Promise<boolean> =>
  confirm({
    title: 'Turn the sandbox off for this agent?',
    description: 'It will be able to read your keys, change any of your files and use the network, without asking.',
    action: 'Give full access',
    danger: true,
  })

export function PermissionPicker(): ReactNode {
  const tab = useTab()
  const session = useOptionalSession()
  const { data: defaults } = useQuery('permissions.defaults', session ? undefined : {})
  const mode = useOptionalProjection(loggedMode)?.mode ?? defaults?.mode ?? DEFAULT_MODE
  const policy = useOptionalProjection(loggedPolicy)?.policy ?? defaults?.policy ?? 'on-request'
  // A subagent follows the agent that started it.
  if (session?.parentId) return null
  const withMode = PERMISSION_PRESET_NAMES.filter((name) => PERMISSION_PRESETS[name].mode === mode)
  const current = withMode.find((name) => PERMISSION_PRESETS[name].policy === policy) ?? withMode[0]

  async function choose(preset: PermissionPreset): Promise<void> {
    if (preset === 'full-access' && !(await confirmFullAccess())) return
    if (session) await call('permissions.set', { id: session.id, preset })
    else setTabOptions(tab, { permissions: preset })
  }
  const value = (!session && tab.options.permissions) || current
  return <Select label="Permissions" value={value} options={OPTIONS} onChange={choose} />
}
