import { clipboard, Menu, type BrowserWindow, type MenuItemConstructorOptions } from 'electron'
import type { Chrome, MenuEntry } from '#api/desktop'

/** Until the page has sent its own, and in case it never does. */
export function showFirstMenuBar(): void {
  const first = process.platform === 'darwin' ? 'appMenu' : 'fileMenu'
  Menu.setApplicationMenu(Menu.buildFromTemplate([{ role: first }, { role: 'editMenu' }, { role: 'viewMenu' }]))
}

export function showMenuBar(menus: MenuEntry[], choose: (id: string) => void): void {
  const item = ({ label, role, id, keys, submenu }: MenuEntry): MenuItemConstructorOptions => {
    if (label === undefined) return { type: 'separator' }
    return {
      // One ampersand would mark the access key.
      label: label.replaceAll('&', '&&'),
      ...(role && { role }),
      ...(keys && { accelerator: keys.replace('Mod', 'CommandOrControl') }),
      ...(submenu && { submenu: submenu.map(item) }),
      // The page runs its own shortcuts. On macOS the menu gets only the keys that the page has passed over.
      ...(id && { id, registerAccelerator: false, click: () => choose(id) }),
    }
  }
  Menu.setApplicationMenu(Menu.buildFromTemplate(menus.map(item)))
}

/** Where the page shows a menu of its own, this event does not come. */
export function addTextMenu(window: BrowserWindow, currentWords: () => Chrome['words']): void {
  window.webContents.on('context-menu', (_, { isEditable, selectionText, linkURL, editFlags, frame }) => {
    const words = currentWords()
    const offers: [unknown, MenuItemConstructorOptions][] = [
      [/^https?:/.test(linkURL), { label: words.copyLink, click: () => void clipboard.writeText(linkURL) }],
      [isEditable, { label: words.cut, role: 'cut', enabled: editFlags.canCut }],
      [isEditable || selectionText, { label: words.copy, role: 'copy', enabled: editFlags.canCopy }],
      [isEditable, { label: words.paste, role: 'paste', enabled: editFlags.canPaste }],
      [isEditable, { label: words.selectAll, role: 'selectAll', enabled: editFlags.canSelectAll }],
    ]
    const items = offers.flatMap(([applies, item]) => (applies ? item : []))
    // Given the frame, macOS adds its Services and Writing Tools.
    if (items.length > 0) Menu.buildFromTemplate(items).popup({ window, frame: frame ?? undefined })
  })
}
