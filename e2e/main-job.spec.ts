import { execFileSync, spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from './support/app.ts'
import { writeFiles } from './support/scratch.ts'
import { call, type ScriptedReply, type WireRequest } from './support/scripted-model.ts'
import { button, conversation, said, send, startAgent } from './support/window.ts'

const FILES = {
  'add.mjs': 'export const add = (a, b) => a - b\n',
  'double.mjs': 'export const double = (a) => a * 3\n',
  'math.test.mjs': `import assert from 'node:assert'
import { add } from './add.mjs'
import { double } from './double.mjs'
assert.equal(double(add(1, 2)), 6)
console.log('all is well')
`,
}

const stepOf = ({ messages }: WireRequest) => messages.filter(({ role }) => role === 'assistant').length

test('two agents fix a repository at once, and both go on after kill -9', async ({ launch, scratch, host }) => {
  const { cwd } = scratch
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd,
      encoding: 'utf8',
    })
  const testPasses = () => spawnSync(process.execPath, ['math.test.mjs'], { cwd }).status === 0
  writeFiles(cwd, FILES)
  git('init', '-q')
  git('add', '.')
  git('commit', '-qm', 'Start')
  expect(testPasses()).toBe(false)

  // Each agent waits on the other, so the spec cannot pass unless they really run at the same time.
  const secondAsked = Promise.withResolvers<void>()
  const firstEdited = Promise.withResolvers<void>()
  const first: ScriptedReply[] = [
    { ...call('bash', { command: 'node math.test.mjs' }), text: 'First, the test.' },
    { ...call('read', { path: 'add.mjs' }), hold: secondAsked.promise },
    call('edit', { path: 'add.mjs', old_string: 'a - b', new_string: 'a + b' }),
    { text: 'Addition is **fixed**.' },
  ]
  const second: ScriptedReply[] = [
    call('read', { path: 'double.mjs' }),
    { ...call('edit', { path: 'double.mjs', old_string: '* 3', new_string: '* 2' }), hold: firstEdited.promise },
    call('bash', { command: 'node math.test.mjs' }),
    call('bash', {
      command: "node -e \"fs.appendFileSync('runs', 'x'); console.log(6 * 7); setInterval(Date, 1000)\"",
    }),
  ]
  const script = (request: WireRequest) => {
    const isFirst = said(request, 'Fix add')
    if (!isFirst) secondAsked.resolve()
    if (isFirst && stepOf(request) === 3) firstEdited.resolve()
    return (isFirst ? first : second)[stepOf(request)]!
  }

  // Playwright cannot drive Electron's native folder dialog, so there the folder is on the list already.
  const before = await launch({ script, folders: host === 'electron' ? [cwd] : [] })
  let { page } = before
  if (host === 'chromium') {
    await button(page, 'Choose a folder').click()
    await page.getByRole('textbox', { name: 'Folder' }).fill(cwd)
    await button(page, 'Add project').click()
  } else await startAgent(page)
  await send(page, 'Fix add')
  await expect(conversation(page).getByText('Exit 1')).toBeVisible()
  await expect(page.getByRole('tab', { name: 'Running Fix add' })).toBeVisible()
  await button(page, 'New agent').click()
  await send(page, 'Fix double')

  await expect(page.getByRole('tab', { name: 'Done Fix add Unread' })).toBeVisible()
  await expect(conversation(page).getByRole('deletion')).toHaveText('export const double = (a) => a * 3')
  await expect(conversation(page).getByRole('insertion')).toHaveText('export const double = (a) => a * 2')
  await expect(conversation(page).getByText('42', { exact: true })).toBeVisible()
  expect(before.model.requests.at(-1)!.raw + before.model.requests.at(-2)!.raw).toContain('all is well')
  expect(testPasses()).toBe(true)
  expect(git('diff', '--name-only')).toBe('add.mjs\ndouble.mjs\n')

  await before.kill('SIGKILL')
  const after = await launch({
    script: (request) => ({ text: said(request, 'Fix add') ? 'Still here.' : 'Back at work.' }),
  })
  page = after.page

  await expect(page.getByRole('tab', { name: 'Stopped Fix double', selected: true })).toBeVisible()
  await expect(conversation(page).getByText('Outcome unknown')).toBeVisible()
  await button(page, 'Continue').click()
  await expect(conversation(page).getByText('Back at work.')).toBeVisible()
  expect(readFileSync(path.join(cwd, 'runs'), 'utf8')).toBe('x')

  await page.getByRole('tab', { name: 'Fix add' }).click()
  await expect(conversation(page).getByText('Addition is fixed.')).toBeVisible()
  await send(page, 'Are you there?')
  await expect(conversation(page).getByText('Still here.')).toBeVisible()
  const lastBefore = before.model.requests.findLast((request) => said(request, 'Fix add'))!.messages
  expect(after.model.requests.at(-1)!.messages.slice(0, lastBefore.length)).toEqual(lastBefore)
})
