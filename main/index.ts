import { mkdirSync } from 'node:fs'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { app, dialog, type BrowserWindow } from 'electron'
import { IPC } from '#api/desktop'
import { describeError } from '#core/errors'
import { APP_OPTIONS } from '#hosts/app-options'
import { bridleHome } from '#hosts/home'
import type { Backend } from './backend.ts'
import { serveWindow } from './ipc.ts'
import { bringToFront, createWindow, prepareSession, registerScheme } from './window.ts'

// Not strict, because Chromium's own switches arrive on the same line.
const { values, positionals } = parseArgs({ args: process.argv.slice(1), options: APP_OPTIONS, strict: false })
const options = values as { connect?: string; ssh?: string; profile?: string; patch?: string[] }
const namedFolders = positionals.slice(process.defaultApp ? 1 : 0)
const waitingFolders =
  options.connect || options.ssh ? namedFolders : namedFolders.map((folder) => path.resolve(folder))

async function startBackend(): Promise<Backend> {
  if (options.ssh) return (await import('./remote-backend.ts')).startSshBackend(options.ssh)
  if (options.connect) return (await import('./remote-backend.ts')).startRemoteBackend(options.connect)
  const { startLocalBackend } = await import('./local-backend.ts')
  return startLocalBackend({ profile: options.profile ?? 'desktop', patches: options.patch })
}

async function run(): Promise<void> {
  let window: BrowserWindow | undefined
  let listening = false
  const sendFolders = (): void => {
    if (listening) for (const folder of waitingFolders.splice(0)) window?.webContents.send(IPC.openFolder, folder)
  }
  const ready = app.whenReady().then(prepareSession)
  const backend = startBackend().catch(async (error: unknown) => {
    console.error(describeError(error).message)
    await ready
    dialog.showErrorBox('Bridle cannot start', describeError(error).message)
    return process.exit(1)
  })
  const show = async (folders: string[] = []): Promise<void> => {
    waitingFolders.push(...folders)
    await ready
    if (window && !window.isDestroyed()) bringToFront(window)
    else {
      listening = false
      window = createWindow(options.ssh)
      serveWindow(window, backend, () => {
        listening = true
        sendFolders()
      })
    }
    sendFolders()
  }

  app.on('second-instance', (_event, _argv, _cwd, folders) => void show(folders as string[]))
  app.on('activate', () => void show())
  app.on('open-file', (event, folder) => {
    event.preventDefault()
    void show([folder])
  })
  // On macOS an app outlives its window, and so do its agents.
  app.on('window-all-closed', () => process.platform !== 'darwin' && app.quit())
  app.once('will-quit', (event) => {
    event.preventDefault()
    void backend.then((started) => started.dispose()).finally(() => app.quit())
  })
  await show()
}

// One app for each home, and one for each harness that it is attached to.
const attachedTo = options.ssh
  ? `ssh-${encodeURIComponent(options.ssh)}`
  : options.connect && `port-${/:(\d+)/.exec(options.connect)?.[1]}`
const userData = path.join(bridleHome(process.env), 'app', attachedTo || 'local')
mkdirSync(userData, { recursive: true, mode: 0o700 })
app.setPath('userData', userData)
if (app.requestSingleInstanceLock(waitingFolders)) {
  registerScheme()
  void run()
} else {
  app.quit()
}
