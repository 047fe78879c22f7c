import { CHROME_WORDS, type MenuEntry } from '#api/desktop'
import type { Project } from '#api/endpoints/workspace'
import type { Slots } from '../../app/feature.ts'
import { fromHost, t } from '../../language/translate.ts'

export const COMMAND_ID = 'command:'
export const PROJECT_ID = 'project:'

export const WORDS = Object.fromEntries(
  Object.entries(CHROME_WORDS).map(([name, english]) => [name, fromHost(english)]),
) as typeof CHROME_WORDS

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
  const about = role('about', t('About Bridle'))
  const quit = role('quit', t('Quit Bridle'))
  const { cut, copy, paste, selectAll } = WORDS
  const hiding = [role('hide', t('Hide Bridle')), role('hideOthers', t('Hide others')), role('unhide', t('Show all'))]
  return [
    ...onMac(menu('Bridle', [about], own('app'), [role('services', t('Services'))], hiding, [quit])),
    menu(t('File'), own('file'), projects.length > 0 ? [menu(WORDS.recent, projects)] : [], offMac(...own('app')), [
      isMac ? role('close', t('Close window'), 'Mod+Shift+W') : quit,
    ]),
    menu(
      t('Edit'),
      [role('undo', t('Undo')), role('redo', t('Redo'))],
      [role('cut', cut), role('copy', copy), role('paste', paste), role('selectAll', selectAll)],
      own('edit'),
    ),
    menu(
      t('View'),
      own('view'),
      [role('zoomIn', t('Zoom in'), 'Mod+='), role('zoomOut', t('Zoom out')), role('resetZoom', t('Actual size'))],
      [role('togglefullscreen', t('Full screen'))],
      [role('reload', t('Reload the window')), role('toggleDevTools', t('Developer tools'))],
    ),
    menu(t('Agent'), own('agent')),
    {
      ...menu(
        t('Window'),
        [role('minimize', t('Minimise')), ...onMac(role('zoom', t('Zoom')))],
        own('window'),
        onMac(role('front', t('Bring all to front'))),
      ),
      role: 'window' as const,
    },
    menu(t('Help'), own('help'), offMac(about)),
  ].filter(({ submenu }) => submenu?.length)
}
