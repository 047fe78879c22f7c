import { app, BrowserWindow, dialog, powerMonitor, powerSaveBlocker } from 'electron'
import type { Chrome } from '#api/desktop'
import type { Backend } from './backend.ts'

async function confirmQuit(words: Chrome['words']): Promise<boolean> {
  const [window] = BrowserWindow.getAllWindows()
  const question = {
    type: 'warning' as const,
    message: words.quitQuestion,
    detail: words.quitDetail,
    buttons: [words.quit, words.cancel],
    defaultId: 1,
    cancelId: 1,
    noLink: true,
  }
  window?.show()
  return (await (window ? dialog.showMessageBox(window, question) : dialog.showMessageBox(question))).response === 0
}

/** While agents work, the machine stays awake and quitting asks first. The harness is shut down before the app ends. */
export function guardQuit(backend: Promise<Backend>, words: () => Chrome['words']): void {
  /** Set while agents work. */
  let blocker: number | undefined
  let isDecided = false
  let isAsking = false
  const noteWork = (isWorking: boolean): void => {
    if (!isWorking && blocker !== undefined) powerSaveBlocker.stop(blocker)
    blocker = isWorking ? (blocker ?? powerSaveBlocker.start('prevent-app-suspension')) : undefined
  }
  const quitNow = (): void => {
    isDecided = true
    app.quit()
  }
  const askFirst = (event: { preventDefault(): void }): void => {
    if (isDecided || blocker === undefined) return
    event.preventDefault()
    if (isAsking) return
    isAsking = true
    void confirmQuit(words())
      .then((agreed) => agreed && quitNow())
      .finally(() => (isAsking = false))
  }

  app.on('before-quit', askFirst)
  // On macOS an app outlives its window, and so do its agents.
  if (process.platform !== 'darwin') app.on('browser-window-created', (_, window) => window.on('close', askFirst))
  app.on('window-all-closed', () => process.platform !== 'darwin' && quitNow())
  app.once('will-quit', (event) => {
    event.preventDefault()
    void backend.then((started) => started.dispose()).finally(() => setImmediate(quitNow))
  })
  void app.whenReady().then(async () => {
    // Nobody is there to ask. Set any earlier, these would be replaced by Electron's own handlers.
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.once(signal, quitNow)
    powerMonitor.on('shutdown', quitNow)
    ;(await backend).onWork?.(noteWork)
  })
}
