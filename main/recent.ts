import { app, Menu, type JumpListItem } from 'electron'
import type { Chrome } from '#api/desktop'

/** In the Dock's menu on macOS, and in the jump list on Windows. */
export function showRecent({ recent, words }: Chrome, open: (folder: string) => void): void {
  app.dock?.setMenu(Menu.buildFromTemplate(recent.map(({ name, path }) => ({ label: name, click: () => open(path) }))))
  if (process.platform !== 'win32' || !app.isPackaged) return
  const items = recent.map(({ name, path }): JumpListItem => ({
    type: 'task',
    title: name,
    description: path.slice(0, 259),
    program: process.execPath,
    // The backslash of `C:\` would escape the quote.
    args: `"${path.replace(/\\$/, '\\\\')}"`,
    iconPath: process.execPath,
    iconIndex: 0,
  }))
  // Windows drops the whole list if it holds an entry that the person has just removed.
  const removed = app.getJumpListSettings().removedItems.map(({ args }) => args)
  const kept = items.filter(({ args }) => !removed.includes(args))
  app.setJumpList(kept.length > 0 ? [{ type: 'custom', name: words.recent, items: kept }] : null)
}
