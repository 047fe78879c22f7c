import path from 'node:path'
import { app, BrowserWindow, nativeTheme, protocol, session, shell } from 'electron'
import { CAN_INSTALL_COMMAND } from '#api/desktop'
import { packageRoot } from '#hosts/package-root'
import { rendererFile } from '#hosts/renderer-files'
import { hostQuery } from '#hosts/served'
import { canInstallCommand } from './command.ts'

const SCHEME = 'bridle'
export const PAGE_URL = `${SCHEME}://app/`

/** A page that crashes again this soon would only go on doing so. The menu can still reload it. */
const CRASH_LOOP_MS = 5000
const PERMISSIONS = new Set(['notifications', 'clipboard-sanitized-write'])

/** Must run before the app is ready. A scheme of our own gives the page an origin, which `file:` would not. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([
    { scheme: SCHEME, privileges: { standard: true, secure: true, codeCache: true } },
  ])
}

export function prepareSession(): void {
  protocol.handle(SCHEME, async (request) => {
    const { body, ...init } = await rendererFile(new URL(request.url).pathname)
    return new Response(body, init)
  })
  session.defaultSession.setPermissionRequestHandler((_, permission, answer) => answer(PERMISSIONS.has(permission)))
  session.defaultSession.setPermissionCheckHandler((_, permission) => PERMISSIONS.has(permission))
}

function openInBrowser(url: string): void {
  if (/^https?:\/\//i.test(url)) void shell.openExternal(url)
}

/** `host` is the other machine that the window works on, if any. */
export function createWindow(host?: string): BrowserWindow {
  const page = PAGE_URL + hostQuery(host)
  const window = new BrowserWindow({
    title: 'Bridle',
    name: 'main',
    windowStatePersistence: true,
    ...(process.platform === 'linux' && { icon: path.join(packageRoot, 'resources/icons/512x512.png') }),
    width: 1440,
    height: 900,
    minWidth: 720,
    minHeight: 480,
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#141517' : '#ffffff',
    webPreferences: {
      preload: path.join(packageRoot, 'dist/preload/index.cjs'),
      additionalArguments: canInstallCommand && !host ? [CAN_INSTALL_COMMAND] : [],
      contextIsolation: true,
      sandbox: true,
      nodeIntegration: false,
      // It would download dictionaries from Google.
      spellcheck: false,
    },
  })
  window.webContents.on('will-navigate', (event, url) => {
    if (url === page) return
    event.preventDefault()
    openInBrowser(url)
  })
  window.webContents.setWindowOpenHandler(({ url }) => {
    openInBrowser(url)
    return { action: 'deny' }
  })
  let crashedAt = 0
  window.webContents.on('render-process-gone', (_, { reason }) => {
    // Not from inside the event, which would take the main process down too.
    if (reason !== 'clean-exit' && Date.now() - crashedAt > CRASH_LOOP_MS)
      setImmediate(() => window.isDestroyed() || window.reload())
    crashedAt = Date.now()
  })
  void window.loadURL(page)
  return window
}

export function bringToFront(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore()
  window.show()
  app.focus({ steal: true })
}
