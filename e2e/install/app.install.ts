// Tests the folder that `npm run package` leaves in release/.
import { globSync } from 'node:fs'
import path from 'node:path'
import { chromium } from '@playwright/test'
import { expect, test } from '../support/app.ts'
import { ROOT } from '../support/programs.ts'
import { scratchEnv, writeFiles } from '../support/scratch.ts'
import { startScriptedModel } from '../support/scripted-model.ts'
import {
  endTree,
  firstMatch,
  fixesATest,
  PROMPT_SCRIPT,
  servesTheWindow,
  start,
  succeed,
  takesAPrompt,
} from './main-job.ts'

function packaged(pattern: string): string {
  const [file] = globSync(`release/{*-unpacked,mac*/Bridle.app/Contents}/${pattern}`, { cwd: ROOT })
  if (!file) throw new Error('Run `npm run package -- --dir` first.')
  return path.join(ROOT, file)
}

const command = () => packaged('[rR]esources/bin/bridle*')

test('the command in the package does the main job', async ({ scratch, getBrowser }) => {
  await fixesATest([command()], scratch, {})
  await servesTheWindow([command()], scratch, {}, await getBrowser())
})

test('the packaged app takes a prompt, and the folders of its command', async ({ scratch }) => {
  const model = await startScriptedModel(PROMPT_SCRIPT)
  const { DISPLAY, XAUTHORITY } = process.env
  const env = { ...scratchEnv(scratch, model.url), DISPLAY, XAUTHORITY }
  // A fuse shuts the inspector, through which Playwright drives Electron.
  const switches = [
    '--remote-debugging-port=0',
    '--use-mock-keychain',
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ]
  const app = start([packaged('{bridle-desktop,Bridle.exe,MacOS/Bridle}'), ...switches, scratch.cwd], env, scratch.root)
  try {
    const [context] = (
      await chromium.connectOverCDP(await firstMatch(app.stderr, /ws:\S+/), { noDefaults: true })
    ).contexts()
    const page = context!.pages()[0] ?? (await context!.waitForEvent('page'))
    await takesAPrompt(page)
    writeFiles(scratch.root, { 'second project/a.txt': '' })
    await succeed([command(), 'second project'], env, scratch.root)
    await expect(page.getByText('second project').first()).toBeVisible()
  } finally {
    await endTree(app)
    model.close()
  }
})
