import { contextBridge, ipcRenderer, webUtils } from 'electron'
import { CAN_INSTALL_COMMAND, IPC, type DesktopBridge } from '#api/desktop'

window.addEventListener('message', (event) => {
  if (event.source === window && event.data === IPC.connect)
    ipcRenderer.postMessage(IPC.connect, null, [...event.ports])
})

contextBridge.exposeInMainWorld('bridle', {
  pathOf: (file: File) => webUtils.getPathForFile(file),
  pickFolders: () => ipcRenderer.invoke(IPC.pickFolders) as Promise<string[]>,
  onOpenFolder(listener) {
    ipcRenderer.on(IPC.openFolder, (_, folder: string) => listener(folder))
    ipcRenderer.send(IPC.wantFolders)
  },
  setBadge: (count) => ipcRenderer.send(IPC.setBadge, count),
  focus: () => ipcRenderer.send(IPC.focus),
  setChrome: (chrome) => ipcRenderer.send(IPC.setChrome, chrome),
  onMenu: (listener) => void ipcRenderer.on(IPC.menu, (_, id: string) => listener(id)),
  openInEditor: (...args) => ipcRenderer.invoke(IPC.openInEditor, args) as Promise<void>,
  showInFolder: (file) => ipcRenderer.send(IPC.showInFolder, file),
  ...(process.argv.includes(CAN_INSTALL_COMMAND) && {
    installCommand: () => ipcRenderer.invoke(IPC.installCommand) as Promise<string>,
  }),
} satisfies DesktopBridge)
