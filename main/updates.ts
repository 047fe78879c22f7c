import { existsSync } from 'node:fs'
import path from 'node:path'
import { app } from 'electron'

const FIRST_CHECK_MS = 30_000
const BETWEEN_CHECKS_MS = 12 * 3_600_000

async function check(): Promise<void> {
  const { autoUpdater } = await import('electron-updater')
  await (
    await autoUpdater.checkForUpdatesAndNotify()
  )?.downloadPromise
}

/** Only a package that was given a feed has that file. An update is installed when the app quits, never under an agent. */
export function checkForUpdates(delay = FIRST_CHECK_MS): void {
  if (!app.isPackaged || process.env.BRIDLE_NO_UPDATES) return
  if (!existsSync(path.join(process.resourcesPath, 'app-update.yml'))) return
  setTimeout(() => {
    check().catch((error: unknown) => console.error('Bridle could not update itself.', error))
    checkForUpdates(BETWEEN_CHECKS_MS)
  }, delay)
}
