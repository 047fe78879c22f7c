import type { ChildProcess } from 'node:child_process'
import {
  _electron,
  chromium,
  test as base,
  expect,
  type Browser,
  type ElectronApplication,
  type Page,
} from '@playwright/test'
import { endProcess, startWeb } from './launch.ts'
import { findChromium, findElectron, ROOT } from './programs.ts'
import { makeScratch, scratchEnv, type Scratch } from './scratch.ts'
import { startScriptedModel, type Aside, type Script, type ScriptedModel } from './scripted-model.ts'

interface LaunchOptions {
  script?: Script
  aside?: Aside
  /** Put on the project list, as `bridle web FOLDER` does. */
  folders?: string[]
  /** `DEEPSEEK_API_KEY: undefined` gives a first run. */
  env?: Record<string, string | undefined>
}

export interface App {
  page: Page
  model: ScriptedModel
  /** The process that hosts the harness. */
  process: ChildProcess
  electron?: ElectronApplication
  /** SIGKILL by default. Launch again for a restart on the same home. */
  kill(signal?: NodeJS.Signals): Promise<void>
}

type Env = Record<string, string | undefined>
type Opened = Pick<App, 'page' | 'process' | 'electron'>

const VIEWPORT = { width: 1440, height: 900 }
const OFFLINE = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic']

async function openInChromium(browser: Browser, folders: string[], env: Env): Promise<Opened> {
  const { child, url } = await startWeb(folders, env)
  const page = await browser.newPage({ viewport: VIEWPORT })
  await page.goto(url)
  return { page, process: child }
}

async function openInElectron(folders: string[], env: Env): Promise<Opened> {
  // Named on the app's command line, each would get a tab too, and the hosts would start differently.
  if (folders.length > 0) await endProcess((await startWeb(folders, env)).child, 'SIGTERM')
  const { DISPLAY, WAYLAND_DISPLAY, XAUTHORITY, XDG_RUNTIME_DIR } = process.env
  const defined = Object.entries({ DISPLAY, WAYLAND_DISPLAY, XAUTHORITY, XDG_RUNTIME_DIR, ...env }).filter(
    ([, value]) => value,
  )
  const app = await _electron.launch({
    executablePath: findElectron(),
    args: [ROOT, '--use-mock-keychain'],
    env: Object.fromEntries(defined) as Record<string, string>,
  })
  return { page: await app.firstWindow(), process: app.process(), electron: app }
}

/** Specs are written once, against `launch`, and run in each host that this machine has. */
export const test = base.extend<
  { host: 'chromium' | 'electron'; scratch: Scratch; launch: (options?: LaunchOptions) => Promise<App> },
  { getBrowser: () => Promise<Browser> }
>({
  host: ['chromium', { option: true }],
  getBrowser: [
    async ({}, provide) => {
      let browser: Promise<Browser> | undefined
      await provide(() => (browser ??= chromium.launch({ executablePath: findChromium(), args: OFFLINE })))
      await (await browser)?.close()
    },
    { scope: 'worker' },
  ],
  async scratch({}, provide) {
    const scratch = makeScratch()
    await provide(scratch)
    scratch.remove()
  },
  async launch({ host, scratch, getBrowser }, provide) {
    const apps: App[] = []
    const pageErrors: Error[] = []
    await provide(async ({ script = [], aside, folders = [], env: extra } = {}) => {
      const model = await startScriptedModel(script, aside)
      const env = { ...scratchEnv(scratch, model.url), ...extra }
      const opened = await (host === 'electron'
        ? openInElectron(folders, env)
        : openInChromium(await getBrowser(), folders, env))
      opened.page.on('pageerror', (error) => pageErrors.push(error))
      const kill = async (signal: NodeJS.Signals = 'SIGKILL') => {
        await endProcess(opened.process, signal)
        await opened.page.close().catch(() => {})
        model.close()
      }
      return apps[apps.push({ ...opened, model, kill }) - 1]!
    })
    for (const app of apps) await app.kill('SIGTERM')
    expect(pageErrors).toEqual([])
  },
})

export { expect }
