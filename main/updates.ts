import { existsSync } from 'node:fs'
import path from 'node:path'
import { app, Notification } from 'electron'
import type { Chrome } from '#api/desktop'

const FIRST_CHECK_MS = 30_000
const BETWEEN_CHECKS_MS = 12 * 3_600_000

async function check(words: () => Chrome['words']): Promise<void> {
  const { autoUpdater } = await import('electron-updater')
  const found = await autoUpdater.checkForUpdates()
  if (await found?.downloadPromise)
    new Notification({ title: `Bridle ${found!.updateInfo.version}`, body: words().updateReady }).show()
}

/** Only a package that was given a feed has that file. An update is installed when the app quits, never under an agent. */
export function checkForUpdates(words: () => Chrome['words'], delay = FIRST_CHECK_MS): void {
  if (!app.isPackaged || process.env.BRIDLE_NO_UPDATES) return
  if (!existsSync(path.join(process.resourcesPath, 'app-update.yml'))) return
  setTimeout(() => {
    check(words).catch((error: unknown) => console.error('Bridle could not update itself.', error))
    checkForUpdates(words, BETWEEN_CHECKS_MS)
  }, delay)
}
