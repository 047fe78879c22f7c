/** `window.bridle`: the little that a window in Electron can do and one in a browser cannot. */
export interface DesktopBridge {
  /** The path of a dropped file or folder. */
  pathOf(file: Blob): string
  /** Shows the system's dialog. Empty if it is dismissed. */
  pickFolders(): Promise<string[]>
  /** For folders named on the command line or dropped on the app's icon. */
  onOpenFolder(listener: (path: string) => void): void
  setBadge(count: number): void
  focus(): void
}

/** The IPC channels between the preload script and the main process. */
export const IPC = {
  connect: 'bridle:connect',
  pickFolders: 'bridle:pick-folders',
  wantFolders: 'bridle:want-folders',
  openFolder: 'bridle:open-folder',
  setBadge: 'bridle:set-badge',
  focus: 'bridle:focus',
} as const
