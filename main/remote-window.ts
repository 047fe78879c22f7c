import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { app } from 'electron'

/** A process of its own, so that what another machine puts in its window shares nothing with this one. */
export async function openRemoteWindow(host: string): Promise<void> {
  const args = [
    ...(process.defaultApp ? [app.getAppPath()] : []),
    ...(app.commandLine.hasSwitch('no-sandbox') ? ['--no-sandbox'] : []),
    `--ssh=${host}`,
  ]
  // An AppImage's own files are unmounted when this process ends.
  const child = spawn(process.env.APPIMAGE ?? process.execPath, args, { detached: true, stdio: 'ignore' })
  await once(child, 'spawn')
  child.unref()
}
