import { app, dialog, type BrowserWindow, type IpcMainEvent, type IpcMainInvokeEvent } from 'electron'
import { IPC } from '#api/desktop'
import type { Backend } from './backend.ts'
import { bringToFront, PAGE_URL } from './window.ts'

/** Answers the preload script of one window. `onWantFolders` is called once the page can be sent folders to open. */
export function serveWindow(window: BrowserWindow, backend: Promise<Backend>, onWantFolders: () => void): void {
  const { webContents } = window
  const isOurPage = ({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent): boolean =>
    senderFrame === webContents.mainFrame && senderFrame.url.startsWith(PAGE_URL)
  const on = (channel: string, listener: (event: IpcMainEvent, value: unknown) => void): void =>
    void webContents.ipc.on(channel, (event, value) => isOurPage(event) && listener(event, value))

  on(IPC.connect, ({ ports: [port] }) => void backend.then((ready) => port && ready.attach(port)))
  on(IPC.wantFolders, onWantFolders)
  on(IPC.focus, () => bringToFront(window))
  on(IPC.setBadge, (_, count) => Number.isInteger(count) && app.setBadgeCount(count as number))
  webContents.ipc.handle(IPC.pickFolders, async (event) => {
    if (!isOurPage(event)) return []
    return (await dialog.showOpenDialog(window, { properties: ['openDirectory', 'multiSelections'] })).filePaths
  })
}
