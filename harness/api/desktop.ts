/** What the system does by itself when such an entry is chosen. */
// prettier-ignore
export const MENU_ROLES = [
  'about', 'services', 'hide', 'hideOthers', 'unhide', 'quit', 'close', 'window', 'minimize', 'zoom', 'front',
  'undo', 'redo', 'cut', 'copy', 'paste', 'selectAll',
  'reload', 'toggleDevTools', 'resetZoom', 'zoomIn', 'zoomOut', 'togglefullscreen',
] as const

/** With no label, it is a separator. */
export interface MenuEntry {
  label?: string
  role?: (typeof MENU_ROLES)[number]
  /** What `onMenu` is given when it is chosen. */
  id?: string
  /** As in `Mod+Shift+K`. */
  keys?: string
  submenu?: MenuEntry[]
}

/** All that the system shows on the window's behalf, in the window's language. */
export interface Chrome {
  menuBar: MenuEntry[]
  theme: 'system' | 'light' | 'dark'
  /** For the Dock and the jump list. */
  recent: { name: string; path: string }[]
  words: typeof CHROME_WORDS
}

/** The main process uses these until the window has sent its own. */
export const CHROME_WORDS = {
  cut: 'Cut',
  copy: 'Copy',
  paste: 'Paste',
  selectAll: 'Select all',
  copyLink: 'Copy link',
  recent: 'Recent projects',
  quitQuestion: 'Quit while agents are working?',
  quitDetail: 'They stop, with their commands. Their sessions are kept, and you can continue them later.',
  quit: 'Stop and quit',
  cancel: 'Cancel',
  updateReady: 'This update will be installed when you quit.',
}

/** Editors by the scheme of their links. */
export const EDITORS = { vscode: 'VS Code', cursor: 'Cursor', windsurf: 'Windsurf', zed: 'Zed' }
export type Editor = keyof typeof EDITORS

export function editorLink(editor: Editor, file: string, line?: number): string {
  const parts = (file.startsWith('/') ? file : `/${file.replaceAll('\\', '/')}`).split('/')
  return `${editor}://file${parts.map(encodeURIComponent).join('/').replace('%3A/', ':/')}${line ? `:${line}` : ''}`
}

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
  setChrome(chrome: Chrome): void
  onMenu(listener: (id: string) => void): void
  /** Takes an absolute path. */
  openInEditor(editor: Editor, file: string, line?: number): Promise<void>
  /** Selects the file in Finder, Explorer or the file manager. It opens nothing, since to open a file may be to run it. */
  showInFolder(file: string): void
  /** Puts `bridle` in `~/.local/bin`, and gives its path. Absent where an installer has put it on the PATH. */
  installCommand?: () => Promise<string>
}

/** The IPC channels between the preload script and the main process. */
export const IPC = {
  connect: 'bridle:connect',
  pickFolders: 'bridle:pick-folders',
  wantFolders: 'bridle:want-folders',
  openFolder: 'bridle:open-folder',
  setBadge: 'bridle:set-badge',
  focus: 'bridle:focus',
  setChrome: 'bridle:set-chrome',
  menu: 'bridle:menu',
  openInEditor: 'bridle:open-in-editor',
  showInFolder: 'bridle:show-in-folder',
  installCommand: 'bridle:install-command',
} as const

/** On the renderer's command line when `installCommand` applies. */
export const CAN_INSTALL_COMMAND = '--bridle-can-install-command'
