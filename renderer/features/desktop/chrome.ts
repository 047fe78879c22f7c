import type { DesktopBridge } from '#api/desktop'
import { entriesOf } from '../../app/feature.ts'
import { IS_MAC } from '../../app/shortcuts.ts'
import { useLayout } from '../../app/state/layout.ts'
import { persisted } from '../../app/state/persisted.ts'
import { addProjects, useProjects } from '../../app/state/projects.ts'
import { focusedTab, useTabs } from '../../app/state/tabs.ts'
import { attempt } from '../../ui/toast.tsx'
import { COMMAND_ID, menuBar, PROJECT_ID, WORDS } from './menu-bar.ts'

const MAX_RECENT = 10

/** The projects last looked at, the latest first. */
const useRecent = persisted<{ paths: string[] }>('recentProjects', { paths: [] })

function noteProject(): void {
  const cwd = focusedTab()?.cwd
  const { paths } = useRecent.getState()
  if (cwd !== paths[0] && cwd && useProjects.getState().projects.some(({ path }) => path === cwd))
    useRecent.setState({ paths: [...new Set([cwd, ...paths])].slice(0, MAX_RECENT) })
}

async function choose(id: string): Promise<void> {
  if (id.startsWith(PROJECT_ID)) await addProjects([id.slice(PROJECT_ID.length)])
  else
    await entriesOf('commands')
      .find(({ title }) => COMMAND_ID + title === id)
      ?.run()
}

/** Keeps the menu bar, the Dock and the jump list in step with the window. */
export function keepChrome(bridge: DesktopBridge): void {
  let sent = ''
  const send = (): void => {
    const { projects } = useProjects.getState()
    const recent = useRecent.getState().paths.flatMap((path) => projects.find((each) => each.path === path) ?? [])
    const { theme } = useLayout.getState()
    const chrome = { menuBar: menuBar(entriesOf('commands'), recent, IS_MAC), recent, theme, words: WORDS }
    // Setting a menu closes one that is open.
    if (sent !== (sent = JSON.stringify(chrome))) bridge.setChrome(chrome)
  }
  bridge.onMenu((id) => attempt(choose(id)))
  useTabs.subscribe(noteProject)
  for (const store of [useRecent, useProjects, useLayout]) store.subscribe(send)
  noteProject()
  send()
}
