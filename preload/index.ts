import { contextBridge, ipcRenderer, webUtils } from 'electron'
import { IPC, type DesktopBridge } from '#api/desktop'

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
} satisfies DesktopBridge)
