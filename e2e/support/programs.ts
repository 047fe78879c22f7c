import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'

export const ROOT = path.resolve(import.meta.dirname, '../..')
export const BRIDLE_BIN = path.join(ROOT, 'bin/bridle.cjs')

export function findOnPath(name: string): string | undefined {
  const file = process.platform === 'win32' ? `${name}.exe` : name
  return (process.env.PATH ?? '')
    .split(path.delimiter)
    .map((folder) => path.join(folder, file))
    .find(existsSync)
}

export const findSshd = (): string | undefined => ['/usr/sbin/sshd', '/usr/bin/sshd'].find(existsSync)

export function findChromium(): string | undefined {
  const installed = [
    '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
    'C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe',
    'C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe',
  ]
  const onPath = ['chromium', 'google-chrome', 'chromium-browser'].map(findOnPath)
  return [process.env.BRIDLE_CHROMIUM, ...onPath, ...installed].find((file) => file && existsSync(file))
}

/** Electron's binary, if it has been downloaded and there is a display to show it on. */
export function findElectron(): string | undefined {
  const pointer = path.join(ROOT, 'node_modules/electron/path.txt')
  const hasDisplay = process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY
  if (!hasDisplay || !existsSync(pointer)) return undefined
  return path.join(ROOT, 'node_modules/electron/dist', readFileSync(pointer, 'utf8'))
}
