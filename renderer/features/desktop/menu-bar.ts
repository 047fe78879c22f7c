import { CHROME_WORDS, type MenuEntry } from '#api/desktop'
import type { Project } from '#api/endpoints/workspace'
import type { Slots } from '../../app/feature.ts'

export const COMMAND_ID = 'command:'
export const PROJECT_ID = 'project:'

type Command = Slots['commands']

const role = (name: MenuEntry['role'], label: string, keys?: string): MenuEntry => ({ role: name, label, keys })

/** Puts a separator between the groups that have entries. */
const menu = (label: string, ...groups: MenuEntry[][]): MenuEntry => ({
  label,
  submenu: groups.flatMap((group) => (group.length > 0 ? [{}, ...group] : [])).slice(1),
})

export function menuBar(commands: Command[], recent: Project[], isMac: boolean): MenuEntry[] {
  const own = (name: Command['menu']): MenuEntry[] =>
    commands
      .filter((command) => command.menu === name)
      .map(({ title, keys }) => ({ id: COMMAND_ID + title, label: title, keys: keys?.[0] }))
  const onMac = (...entries: MenuEntry[]): MenuEntry[] => (isMac ? entries : [])
  const offMac = (...entries: MenuEntry[]): MenuEntry[] => (isMac ? [] : entries)
  const projects = recent.map(({ path }) => ({ id: PROJECT_ID + path, label: path }))
  const about = role('about', 'About Bridle')
  const quit = role('quit', 'Quit Bridle')
  const { cut, copy, paste, selectAll } = CHROME_WORDS
  const hiding = [role('hide', 'Hide Bridle'), role('hideOthers', 'Hide others'), role('unhide', 'Show all')]
  return [
    ...onMac(menu('Bridle', [about], own('app'), [role('services', 'Services')], hiding, [quit])),
    menu('File', own('file'), projects.length > 0 ? [menu(CHROME_WORDS.recent, projects)] : [], offMac(...own('app')), [
      isMac ? role('close', 'Close window', 'Mod+Shift+W') : quit,
    ]),
    menu(
      'Edit',
      [role('undo', 'Undo'), role('redo', 'Redo')],
      [role('cut', cut), role('copy', copy), role('paste', paste), role('selectAll', selectAll)],
      own('edit'),
    ),
    menu(
      'View',
      own('view'),
      [role('zoomIn', 'Zoom in', 'Mod+='), role('zoomOut', 'Zoom out'), role('resetZoom', 'Actual size')],
      [role('togglefullscreen', 'Full screen')],
      [role('reload', 'Reload the window'), role('toggleDevTools', 'Developer tools')],
    ),
    menu('Agent', own('agent')),
    {
      ...menu(
        'Window',
        [role('minimize', 'Minimise'), ...onMac(role('zoom', 'Zoom'))],
        own('window'),
        onMac(role('front', 'Bring all to front')),
      ),
      role: 'window' as const,
    },
    menu('Help', own('help'), offMac(about)),
  ].filter(({ submenu }) => submenu?.length)
}
