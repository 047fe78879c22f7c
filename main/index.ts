import { mkdirSync } from 'node:fs'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { app, dialog, nativeTheme, type BrowserWindow } from 'electron'
import { CHROME_WORDS, IPC, type Chrome } from '#api/desktop'
import { describeError } from '#core/errors'
import { APP_OPTIONS } from '#hosts/app-options'
import { bridleHome } from '#hosts/home'
import type { Backend } from './backend.ts'
import { serveWindow } from './ipc.ts'
import { guardQuit } from './lifetime.ts'
import { addTextMenu, showFirstMenuBar, showMenuBar } from './menus.ts'
import { showRecent } from './recent.ts'
import { checkForUpdates } from './updates.ts'
import { bringToFront, createWindow, prepareSession, registerScheme } from './window.ts'

// Not strict, because Chromium's own switches arrive on the same line.
const { values, positionals } = parseArgs({ args: process.argv.slice(1), options: APP_OPTIONS, strict: false })
const options = values as { connect?: string; ssh?: string; profile?: string; patch?: string[] }
const namedFolders = positionals.slice(process.defaultApp ? 1 : 0)
const firstFolders = options.connect || options.ssh ? namedFolders : namedFolders.map((folder) => path.resolve(folder))

async function startBackend(): Promise<Backend> {
  if (options.ssh) return (await import('./remote-backend.ts')).startSshBackend(options.ssh)
  if (options.connect) return (await import('./remote-backend.ts')).startRemoteBackend(options.connect)
  const { startLocalBackend } = await import('./local-backend.ts')
  return startLocalBackend({ profile: options.profile ?? 'desktop', patches: options.patch })
}

async function run(): Promise<void> {
  let window: BrowserWindow | undefined
  let listening = false
  let words = CHROME_WORDS
  /** Held until a page listens: there may be no window, or one that is loading. */
  const waiting: [channel: string, value: string][] = []
  const sendWaiting = (): void => {
    if (listening) for (const message of waiting.splice(0)) window?.webContents.send(...message)
  }
  const ready = app.whenReady().then(prepareSession).then(showFirstMenuBar)
  const backend = startBackend().catch(async (error: unknown) => {
    console.error(describeError(error).message)
    await ready
    dialog.showErrorBox('Bridle cannot start', describeError(error).message)
    return process.exit(1)
  })
  const setChrome = (chrome: Chrome): void => {
    words = chrome.words
    nativeTheme.themeSource = chrome.theme
    showMenuBar(chrome.menuBar, (id) => void show([id], IPC.menu))
    if (!attachedTo) showRecent(chrome, (folder) => void show([folder]))
  }
  const show = async (messages: string[] = [], channel: string = IPC.openFolder): Promise<void> => {
    for (const message of messages) waiting.push([channel, message])
    await ready
    if (window && !window.isDestroyed()) bringToFront(window)
    else {
      listening = false
      window = createWindow(options.ssh)
      window.webContents.on('did-navigate', () => (listening = false))
      window.webContents.on('render-process-gone', () => (listening = false))
      addTextMenu(window, () => words)
      serveWindow(window, backend, {
        isLocal: !options.ssh,
        setChrome,
        onWantFolders() {
          listening = true
          sendWaiting()
        },
      })
    }
    sendWaiting()
  }

  app.on('second-instance', (_event, _argv, _cwd, folders) => void show(folders as string[]))
  app.on('activate', () => void show())
  app.on('open-file', (event, folder) => {
    event.preventDefault()
    void show([folder])
  })
  guardQuit(backend, () => words)
  await show(firstFolders)
  if (!attachedTo) checkForUpdates(() => words)
}

// One app for each home, and one for each harness that it is attached to.
const attachedTo = options.ssh
  ? `ssh-${encodeURIComponent(options.ssh)}`
  : options.connect && `port-${/:(\d+)/.exec(options.connect)?.[1]}`
const userData = path.join(bridleHome(process.env), 'app', attachedTo || 'local')
mkdirSync(userData, { recursive: true, mode: 0o700 })
app.setPath('userData', userData)
if (app.requestSingleInstanceLock(firstFolders)) {
  // Windows shows notifications only for the id that the installer gave the shortcut.
  if (process.platform === 'win32') app.setAppUserModelId(app.isPackaged ? 'app.bridle.desktop' : process.execPath)
  registerScheme()
  void run()
} else {
  app.quit()
}
