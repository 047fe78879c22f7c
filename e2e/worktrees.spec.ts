import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from './support/app.ts'
import { cast } from './support/cast.ts'
import { gitIn, makeRepository } from './support/repository.ts'
import { call } from './support/scripted-model.ts'
import { button, conversation, messageBox, send, startAgent } from './support/window.ts'

const source = (rate: string) => `export const RATE = ${rate}\n\nexport function vat(net) {\n  return net * RATE\n}\n`
const setRate = (rate: string) => call('bash', { command: `echo '${source(rate).trim()}' > vat.js` })

test('two agents change one file in separate worktrees, and the second comes back with its conflict shown', async ({
  launch,
  scratch,
}) => {
  makeRepository(scratch.cwd, { 'vat.js': source('0.2') })
  const read = () => fs.readFileSync(path.join(scratch.cwd, 'vat.js'), 'utf8')
  const script = cast({
    Raise: [setRate('0.25'), { text: 'Raised.' }],
    Lower: [setRate('0.1'), { text: 'Lowered.' }],
    Again: [{ text: 'Still here.' }],
  })
  const { page } = await launch({ script, folders: [scratch.cwd] })
  const dialog = page.getByRole('dialog')
  async function run(task: string, answer: string) {
    await button(page, 'Worktree').click()
    await send(page, task)
    await expect(conversation(page)).toContainText(answer)
  }
  await startAgent(page)
  await run('Raise the rate', 'Raised.')
  await button(page, 'New agent').last().click()
  await run('Lower the rate', 'Lowered.')
  await expect(
    page.getByRole('navigation', { name: 'Sidebar' }).getByRole('img', { name: 'In a worktree' }),
  ).toHaveCount(2)
  expect(read()).toBe(source('0.2'))

  await button(page, 'Bring back…').click()
  await button(page, 'Bring back 1 file').click()
  await expect.poll(read).toBe(source('0.1'))

  await button(page, 'Dismiss').click()
  await page.getByRole('tab', { name: /Raise the rate/ }).click()
  await button(page, 'Bring back…').click()
  await expect(dialog.getByRole('group', { name: '1 file in conflict' })).toBeVisible()
  await expect(dialog.getByRole('group', { name: 'Changes to vat.js' })).toContainText('<<<<<<< mine')
  await expect(button(page, 'Bring back 1 file')).toBeDisabled()
  expect(read()).toBe(source('0.1'))
  await dialog.getByRole('button', { name: /^Version of vat.js/ }).click()
  await page.getByRole('menuitemradio', { name: /^Take the agent/ }).click()
  await button(page, 'Bring back 1 file').click()
  await expect.poll(read).toBe(source('0.25'))
  await expect(dialog).toBeHidden()
  await button(page, 'Undo').click()
  await expect.poll(read).toBe(source('0.1'))
  expect(gitIn(scratch.cwd, 'status', '--short', '--branch')).toBe('## main\n M vat.js\n')

  await page.getByRole('button', { name: /^Worktree: raise-the-rate/ }).click()
  await page.getByRole('menuitem', { name: 'Remove worktree…' }).click()
  await expect(dialog).toContainText('You lose changes to 1 file')
  await button(page, 'Discard and remove').click()
  await expect.poll(() => gitIn(scratch.cwd, 'branch')).not.toContain('raise')
  await page.reload()
  await send(page, 'Again')
  await expect(conversation(page)).toContainText('Still here.')
})

test('one prompt goes to two models, after the set-up command, and their results stand side by side', async ({
  launch,
  scratch,
}) => {
  makeRepository(scratch.cwd, { 'vat.js': source('0.2'), '.gitignore': 'ready\n' })
  const { page, model } = await launch({
    folders: [scratch.cwd],
    script({ model, messages }) {
      if (messages.some(({ role }) => role === 'tool')) return { text: `The answer of ${model}.` }
      return call('bash', { command: `sed "s/0.2/$(cat ready)${model.length}/" vat.js > new && mv new vat.js` })
    },
  })
  await startAgent(page)
  await page
    .getByRole('navigation', { name: 'Sidebar' })
    .getByText('project', { exact: true })
    .click({ button: 'right' })
  await page.getByRole('menuitem', { name: 'Worktrees', exact: true }).click()
  await page.getByLabel('Set-up command').fill('echo 0. > ready')
  await button(page, 'Save').click()
  await expect(page.getByText('The set-up command was saved.')).toBeVisible()
  await button(page, 'Close Worktrees').click()

  await button(page, 'Compare with another model').click()
  await page.getByRole('option', { name: /V4 Pro/ }).click()
  await expect(button(page, 'Leave out DeepSeek V4 Pro')).toBeVisible()
  await send(page, 'Pick a rate')
  const [flash, pro] = ['DeepSeek Flash', 'DeepSeek V4 Pro'].map((name) => page.getByRole('article', { name }))
  await expect(flash!).toContainText(/The answer of deepseek-flash.*RATE = 0.14/)
  await expect(pro!).toContainText(/The answer of deepseek-v4-pro.*RATE = 0.15/)
  await expect(pro!.getByRole('group', { name: 'Changes to vat.js' })).toBeInViewport()
  expect(model.requests).toHaveLength(4)
  await pro!.getByRole('button', { name: 'Bring back…' }).click()
  await button(page, 'Bring back 1 file').click()
  await expect(pro!).toContainText('Nothing to bring back')
  expect(fs.readFileSync(path.join(scratch.cwd, 'vat.js'), 'utf8')).toBe(source('0.15'))
})

test('a folder without git says so, and keeps the message', async ({ launch, scratch }) => {
  const { page } = await launch({ folders: [scratch.cwd] })
  await startAgent(page)
  await button(page, 'Worktree').click()
  await send(page, 'Hello')
  await expect(page.getByText(/^A worktree needs git/)).toBeVisible()
  await expect(messageBox(page)).toHaveValue('Hello')
})
