import { create } from 'zustand'
import type { PluginStatus } from '#api/plugins'
import { remoteHost } from '../../app/channel.ts'
import { subscribe } from '../../app/connection.ts'
import { openSettings, useLayout } from '../../app/state/layout.ts'
import { errorText, t } from '../../language/translate.ts'
import { toast } from '../../ui/toast.tsx'

export const usePluginStatus = create<PluginStatus>(() => ({ holdups: [], ui: [] }))

const installed = new Map<string, { script: string; remove?(): void }>()
const action = { label: t('Plugins'), run: () => openSettings('plugins') }

async function followUi(wanted: PluginStatus['ui']): Promise<void> {
  for (const [id, { remove }] of installed) {
    if (wanted.some((each) => each.id === id)) continue
    remove?.()
    installed.delete(id)
  }
  for (const { id, script } of wanted) {
    const last = installed.get(id)
    if (last?.script === script) continue
    try {
      installed.set(id, { script, remove: await (await import('./install-ui.ts')).installUi(script, last?.remove) })
    } catch (error) {
      installed.set(id, { ...last, script })
      toast(t('The UI of the plugin {id} was not loaded: {problem}', { id, problem: errorText(error) }), {
        tone: 'danger',
      })
    }
  }
}

export function followPlugins(): void {
  let work = Promise.resolve()
  subscribe('plugins.watch', {}, (status) => {
    const known = usePluginStatus.getState().holdups
    usePluginStatus.setState(status)
    const { page, settingsPage } = useLayout.getState()
    const isInView = page === 'settings' && settingsPage === 'plugins'
    for (const { id, kind, message } of isInView ? [] : status.holdups) {
      if (known.some((each) => each.id === id && each.message === message)) continue
      if (kind === 'failed')
        toast(t('A change to plugins was not applied. {message}', { message }), { tone: 'danger', action })
      else toast(`${id}: ${message}`, { action })
    }
    // Another machine's scripts are not served to this window.
    if (!remoteHost) work = work.then(() => followUi(status.ui))
  })
}
