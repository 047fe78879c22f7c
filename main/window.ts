import path from 'node:path'
import { BrowserWindow, nativeTheme, protocol, session, shell } from 'electron'
import { packageRoot } from '#hosts/package-root'
import { rendererFile } from '#hosts/renderer-files'
import { hostQuery } from '#hosts/served'

const SCHEME = 'bridle'
export const PAGE_URL = `${SCHEME}://app/`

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
    width: 1440,
    height: 900,
    minWidth: 720,
    minHeight: 480,
    autoHideMenuBar: true,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#141517' : '#ffffff',
    webPreferences: {
      preload: path.join(packageRoot, 'dist/preload/index.cjs'),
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
  void window.loadURL(page)
  return window
}

export function bringToFront(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore()
  window.show()
}
