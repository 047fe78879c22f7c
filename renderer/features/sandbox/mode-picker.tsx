import { Eye, Shield, ShieldOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { DEFAULT_MODE, loggedMode, type SandboxMode } from '#api/sandbox'
import { call } from '../../app/connection.ts'
import { useQuery } from '../../app/queries.ts'
import { useIsLoaded, useOptionalProjection, useTab } from '../../app/session.tsx'
import { setTabOptions } from '../../app/state/tabs.ts'
import { confirm } from '../../ui/dialog.tsx'
import { Select, type MenuItem } from '../../ui/menu.tsx'
import './sandbox.css'

declare module '../../app/state/tabs.ts' {
  interface NewSessionOptions {
    sandbox?: SandboxMode
  }
}

const MODES: (Omit<MenuItem, 'run'> & { value: SandboxMode })[] = [
  { value: 'read-only', label: 'Read only', icon: Eye, description: 'Reads and runs commands, and changes nothing.' },
  {
    value: 'workspace-write',
    label: 'Project only',
    icon: Shield,
    description: 'Changes this project. Asks for the network or any other path.',
  },
  {
    value: 'danger-full-access',
    label: 'No sandbox',
    icon: ShieldOff,
    danger: true,
    description: 'Can do all that you can, without asking.',
  },
]

const TURN_OFF = {
  title: 'Turn off the sandbox?',
  description:
    'This agent and its subagents will be able to read your credentials, change any of your files and use the network, without asking.',
  action: 'Turn off',
  danger: true,
}

export function ModePicker(): ReactNode {
  const tab = useTab()
  const { sessionId: id } = tab
  const logged = useOptionalProjection(loggedMode)?.mode ?? DEFAULT_MODE
  const isLoaded = useIsLoaded()
  const { data: initial } = useQuery('sandbox.defaultMode', id ? undefined : {})
  const value = id && isLoaded ? logged : (tab.options.sandbox ?? initial)
  if (!value) return null

  async function choose(mode: SandboxMode): Promise<void> {
    if (mode === value || (mode === 'danger-full-access' && !(await confirm(TURN_OFF)))) return
    if (id) await call('sandbox.setMode', { id, mode })
    else setTabOptions(tab, { sandbox: mode })
  }
  return (
    <span className="sandbox-mode" data-mode={value}>
      <Select label="Sandbox" value={value} options={MODES} onChange={choose} />
    </span>
  )
}
