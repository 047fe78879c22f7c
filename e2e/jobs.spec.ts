import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from './support/app.ts'
import { cast, endless } from './support/cast.ts'
import { writeFiles } from './support/scratch.ts'
import { call } from './support/scripted-model.ts'
import { send, startAgent } from './support/window.ts'

test.skip(process.platform === 'win32', 'The commands are for bash.')

const SERVER = `require('node:http').createServer((_, response) => response.end('up')).listen(0, '127.0.0.1', () => {
  console.log('\\x1b[32mready\\x1b[0m on run ' + process.pid)
})`

const isRunning = (marker: string) => execFileSync('ps', ['-A', '-ww', '-o', 'args']).toString().includes(marker)

test('a server is a job with live output, which reruns, stops, and does not outlive a crash', async ({
  launch,
  scratch,
}) => {
  const file = `server-${crypto.randomUUID().slice(0, 8)}.cjs`
  writeFiles(scratch.cwd, { [file]: SERVER })
  const script = [call('bash', { command: `node ${file}`, background: true }), { text: 'The server is starting.' }]
  const { page, kill } = await launch({ script, folders: [scratch.cwd] })
  await startAgent(page)
  await send(page, 'Serve it')
  const jobs = page.getByRole('complementary').getByRole('region', { name: 'Jobs' })
  await jobs.getByRole('button', { name: file }).click()
  await expect(page.getByRole('group', { name: 'Job output' })).toContainText('ready on run')

  await jobs.getByRole('button', { name: 'Stop job' }).click()
  await expect(jobs.getByRole('img', { name: 'Stopped' })).toBeVisible()
  expect(isRunning(file)).toBe(false)
  await jobs.getByRole('button', { name: 'Run again' }).click()
  await expect(jobs.getByRole('img', { name: 'Running' })).toBeVisible()
  await expect.poll(() => isRunning(file)).toBe(true)
  await expect(page.getByRole('group', { name: 'Job output' })).toContainText('ready on run')

  await page.reload()
  await expect(jobs.getByRole('img', { name: 'Running' })).toBeVisible()
  await kill()
  await expect.poll(() => isRunning(file)).toBe(false)
  const after = (await launch()).page.getByRole('complementary').getByRole('region', { name: 'Jobs' })
  await expect(after.getByRole('img', { name: 'Cut off' })).toBeVisible()
  await expect(after.getByRole('img', { name: 'Running' })).toHaveCount(0)
})

test('the person has a shell that survives a reload, and can answer in an agent’s terminal', async ({
  launch,
  scratch,
}) => {
  const command = 'read -p "Code? " code; echo "got $code"'
  const script = [call('terminal', { command }), { text: 'Please type the code.' }, { text: 'Thank you.' }]
  const { page, model } = await launch({ script, folders: [scratch.cwd], env: { SHELL: '/bin/bash' } })
  await startAgent(page)
  await page.keyboard.press('Control+`')
  const panel = page.getByRole('region', { name: 'Terminal' })
  await expect(panel.getByRole('textbox', { name: 'Terminal input' })).toBeFocused()
  await page.keyboard.type('touch ../outside; echo "sum $((6 * 7))"\n')
  await expect(panel).toContainText('sum 42')
  expect(existsSync(path.join(scratch.root, 'outside'))).toBe(true)

  await send(page, 'Log in')
  await expect(page.getByText('Please type the code.')).toBeVisible()
  await page.reload()
  await expect(panel).toContainText('sum 42')
  await panel.getByRole('button', { name: 'read -p' }).click()
  await expect(panel).toContainText('Code? ')
  await page.keyboard.type('1234\n')
  await expect(page.getByText('Thank you.')).toBeVisible()
  expect(model.requests.at(-1)!.messages.at(-1)!.content).toContain('got 1234')

  await panel.getByRole('button', { name: 'Close terminal' }).click()
  await expect(panel).toContainText('No terminal is open')
})

test('a workflow shows its progress and stops, while endless programs end with a clear error', async ({
  launch,
  scratch,
}) => {
  const script = cast({
    Audit: [
      call('workflow', { title: 'Spin', script: 'for (;;) {}' }),
      call('workflow', { title: 'Hoard', script: 'for (const all = []; ; ) all.push(new Uint8Array(1e7))' }),
      call('workflow', {
        title: 'Audit the packages',
        script: `phase('Review')
          await parallel(['api', 'web'].map((name) => agent('Review ' + name, { name })).concat(agent('Break', { name: 'cli' })))
          phase('Fix')
          await agent('Hang', { name: 'Fix the findings' })`,
      }),
      { text: 'It was stopped.' },
    ],
    Review: [{ text: 'Two unchecked errors, and a query that is built from text.' }],
    Break: [],
    Hang: [endless],
  })
  writeFiles(scratch.home, { 'patch.yml': '- { id: standard/workflow, config: { seconds: 2, memoryMb: 32 } }' })
  const { page, model } = await launch({ script, folders: [scratch.cwd] })
  await startAgent(page)
  await send(page, 'Audit everything')
  const progress = page.getByRole('log').getByRole('group', { name: 'Workflow progress' })
  await expect(progress.getByRole('region', { name: 'Review' })).toContainText('2 of 3 done, 1 failed', {
    timeout: 20_000,
  })
  await expect(progress.getByRole('region', { name: 'Fix' }).getByRole('img', { name: 'Running' })).toBeVisible()
  expect(model.requests[2]!.raw).toMatch(/Look for an endless loop.*ran out of memory/)
  const jobs = page.getByRole('complementary').getByRole('region', { name: 'Jobs' })
  await jobs.getByRole('button', { name: 'Audit the packages' }).click()

  await jobs.getByRole('button', { name: 'Stop job' }).click()
  await expect(progress.getByRole('region', { name: 'Fix' }).getByRole('img', { name: 'Stopped' })).toBeVisible()
  await expect(page.getByText('It was stopped.')).toBeVisible()
  await progress.getByRole('button', { name: 'api' }).click()
  await expect(page.getByRole('tab', { name: 'api', selected: true })).toBeVisible()
})
