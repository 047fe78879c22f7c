import { spawn } from 'node:child_process'
import { once } from 'node:events'
import type { ElectronApplication } from '@playwright/test'
import { expect, test } from './support/app.ts'
import { findElectron, ROOT } from './support/programs.ts'
import { writeFiles } from './support/scratch.ts'
import { conversation, messageBox, send, startAgent } from './support/window.ts'

test.skip(({ host }) => host !== 'electron', 'These are about the main process.')

const choose = (electron: ElectronApplication, wanted: string) =>
  electron.evaluate(({ Menu, BrowserWindow }, label) => {
    const [window] = BrowserWindow.getAllWindows()
    const items = Menu.getApplicationMenu()!.items.flatMap(({ submenu }) => submenu!.items)
    items.find((item) => item.label === label)!.click({}, window, window!.webContents)
  }, wanted)

const inPage = (electron: ElectronApplication, code: string) =>
  electron.evaluate(
    ({ BrowserWindow }, text) => BrowserWindow.getAllWindows()[0]!.webContents.executeJavaScript(text),
    code,
  )

test('the menu bar runs the window’s commands, and text has a menu of its own', async ({ launch, scratch }) => {
  const { page, electron } = await launch({ folders: [scratch.cwd] })
  await startAgent(page)
  const fileMenu = () =>
    electron!.evaluate(({ Menu }) =>
      Menu.getApplicationMenu()!
        .items.find(({ label }) => label === 'File')!
        .submenu!.items.flatMap(
          ({ label, accelerator, submenu }) => submenu?.items.map((item) => item.label) ?? `${label} ${accelerator}`,
        ),
    )
  await expect.poll(fileMenu).toEqual(expect.arrayContaining(['New agent CommandOrControl+T', scratch.cwd]))

  await messageBox(page).fill('Some text')
  await electron!.evaluate(({ Menu }) => {
    Menu.prototype.popup = function () {
      globalThis.shown = this.items.map(({ label }) => label)
    }
  })
  await messageBox(page).click({ button: 'right' })
  await expect.poll(() => electron!.evaluate(() => globalThis.shown)).toEqual(['Cut', 'Copy', 'Paste', 'Select all'])

  await choose(electron!, 'Settings')
  await expect(page.getByRole('heading', { name: 'Settings' })).toBeVisible()
})

test('a second start hands its folder to the first', async ({ launch, scratch }) => {
  const { page } = await launch({ folders: [scratch.cwd] })
  await startAgent(page)
  writeFiles(scratch.root, { 'second project/a.txt': '' })
  const env = { ...process.env, BRIDLE_HOME: scratch.home }
  const second = spawn(findElectron()!, [ROOT, '--no-sandbox', 'second project'], { cwd: scratch.root, env })
  expect((await once(second, 'exit'))[0]).toBe(0)
  await expect(page.getByText('second project').first()).toBeVisible()
})

test('the zoom is there after a restart', async ({ launch, scratch }) => {
  const before = await launch({ folders: [scratch.cwd] })
  await startAgent(before.page)
  const zoom = (electron: ElectronApplication) =>
    electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]!.webContents.getZoomLevel())
  await choose(before.electron!, 'Zoom in')
  await expect.poll(() => zoom(before.electron!)).toBe(0.5)
  await before.electron!.close()
  const after = await launch()
  await expect.poll(() => zoom(after.electron!)).toBe(0.5)
})

test('the size of the window is there after a restart', async ({ launch }) => {
  const before = await launch()
  await before.electron!.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0]!.setSize(800, 600))
  await expect.poll(() => before.page.evaluate(() => outerWidth)).toBe(800)
  await before.electron!.close()
  const { page } = await launch()
  await expect.poll(() => page.evaluate(() => outerWidth)).toBe(800)
})

test('a crash of the page stops no agent and loses no draft', async ({ launch, scratch }) => {
  const reply = Promise.withResolvers<void>()
  const { page, electron } = await launch({ folders: [scratch.cwd], script: [{ text: 'Half', hold: reply.promise }] })
  await startAgent(page)
  await send(page, 'Work')
  await expect(conversation(page).getByText('Half')).toBeVisible()
  await messageBox(page).fill('A draft')
  await page.reload()
  await expect(messageBox(page)).toHaveValue('A draft')
  await electron!.evaluate(({ BrowserWindow }) => {
    const { webContents } = BrowserWindow.getAllWindows()[0]!
    webContents.forcefullyCrashRenderer()
    return new Promise<void>((resolve) => webContents.once('did-finish-load', () => resolve()))
  })
  reply.resolve()
  // Playwright gives up a page that has crashed.
  await expect.poll(() => inPage(electron!, `document.querySelector('textarea')?.value`)).toBe('A draft')
  await expect.poll(() => inPage(electron!, `!!document.querySelector('[role=tab] [aria-label=Done]')`)).toBe(true)
})

test('while an agent works, the machine stays awake and quitting asks first', async ({ launch, scratch }) => {
  const reply = Promise.withResolvers<void>()
  const script = [
    { text: 'One', hold: reply.promise },
    { text: 'Two', hold: new Promise(() => {}) },
  ]
  const { page, electron, process: main } = await launch({ folders: [scratch.cwd], script })
  await startAgent(page)
  const isAwake = () =>
    electron!.evaluate(({ powerSaveBlocker }) => [0, 1, 2].some((id) => powerSaveBlocker.isStarted(id)))
  const quitAnswering = (button: string, byClosing = false) =>
    electron!.evaluate(
      ({ app, dialog, BrowserWindow }, { label, closes }) => {
        return new Promise((asked) => {
          dialog.showMessageBox = async (_, { message, buttons }) => {
            asked(message)
            return { response: buttons.indexOf(label) }
          }
          if (closes) BrowserWindow.getAllWindows()[0]!.close()
          else app.quit()
        })
      },
      { label: button, closes: byClosing },
    )

  await send(page, 'Work')
  await expect.poll(isAwake).toBe(true)
  expect(await quitAnswering('Cancel')).toBe('Quit while agents are working?')
  // On macOS the window just closes.
  if (process.platform !== 'darwin') expect(await quitAnswering('Cancel', true)).toContain('Quit')
  reply.resolve()
  await expect(page.getByRole('tab', { name: 'Done Work' })).toBeVisible()
  await expect.poll(isAwake).toBe(false)

  await send(page, 'More')
  await expect.poll(isAwake).toBe(true)
  const [[code]] = await Promise.all([once(main, 'exit'), quitAnswering('Stop and quit').catch(() => {})])
  expect(code).toBe(0)
})

test('a signal quits without asking', async ({ launch, scratch }) => {
  test.skip(process.platform === 'win32', 'Windows has no signals.')
  const app = await launch({ folders: [scratch.cwd], script: [{ text: 'Half', hold: new Promise(() => {}) }] })
  await startAgent(app.page)
  await send(app.page, 'Work')
  await expect(conversation(app.page).getByText('Half')).toBeVisible()
  await app.kill('SIGTERM')
  expect(app.process.exitCode).toBe(0)
})
