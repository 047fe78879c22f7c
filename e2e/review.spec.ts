import { expect, test } from './support/app.ts'
import { bash, contentsOf, git, initRepository, numbered, write } from './support/changes.ts'
import { writeFiles } from './support/scratch.ts'
import { button, conversation, said, send, startAgent } from './support/window.ts'

const cart = `export const rate = 0.19\n${numbered(12).replaceAll('line', '// note')}export const label = 'VAT'\n`

test('changes are read by turn, reverted by hunk and file, commented on and committed', async ({ launch, scratch }) => {
  const { cwd } = scratch
  writeFiles(cwd, { 'src/cart.ts': cart, 'old.md': 'Old\n', 'mine.md': 'Mine\n' })
  initRepository(cwd)
  writeFiles(cwd, { 'mine.md': 'Staged\n' })
  git(cwd, 'add', 'mine.md')
  const { page, model } = await launch({
    folders: [cwd],
    script: [
      bash('sed -i "s/0.19/0.21/; s/VAT/Tax/" src/cart.ts; rm old.md'),
      { text: 'Raised.' },
      write('src/tax/notes.md', '<b>Notes</b>\n'),
      { text: 'Noted.' },
      { text: 'Will do.' },
    ],
  })
  await startAgent(page)
  await send(page, 'Raise the rate')
  await expect(button(page, '2 files changed')).toBeVisible()
  await send(page, 'Write notes')
  await button(page, '1 file changed').click()
  const files = page.getByRole('treeitem', { name: /\./ })
  await expect(files).toHaveText([/notes\.md\+1/])
  await expect(page.getByRole('insertion')).toHaveText('<b>Notes</b>')

  await button(page, 'Changes in: Turn 2').click()
  await page.getByText('Whole session').click()
  await expect(files).toHaveCount(3)
  await files.filter({ hasText: 'cart.ts' }).click()
  await expect(page.getByRole('insertion').getByRole('mark')).toHaveText(['21', 'Tax'])
  await expect(page.getByRole('insertion').locator('.hljs-keyword').first()).toHaveText('export')
  await button(page, 'Show a split diff').click()
  const tops = () =>
    Promise.all(
      (['deletion', 'insertion'] as const).map(async (role) => (await page.getByRole(role).first().boundingBox())?.y),
    )
  await expect.poll(async () => new Set(await tops()).size).toBe(1)

  await button(page, 'Revert hunk').last().click()
  await expect(page.getByRole('insertion')).toHaveCount(1)
  expect(contentsOf(cwd)['src/cart.ts']).toBe(`644 ${cart.replace('0.19', '0.21')}`)
  await button(page, 'Comment on line 1').click()
  await page.keyboard.type('Read this from the settings')
  await files.filter({ hasText: 'old.md' }).click()
  await button(page, 'Revert file').click()
  await expect(files).toHaveCount(2)
  await expect.poll(() => contentsOf(cwd)['old.md']).toBe('644 Old\n')

  await button(page, 'Commit…').click()
  await page.getByRole('checkbox', { name: 'src/tax/notes.md' }).uncheck()
  await button(page, 'Commit 1 file').click()
  await expect(page.getByText(/Committed 1 file/)).toBeVisible()
  expect(git(cwd, 'show', '--format=%s', '--name-only')).toBe('Raise the rate\n\nsrc/cart.ts')
  expect(git(cwd, 'status', '--porcelain')).toBe('M  mine.md\n?? src/tax/')

  await page.reload()
  await button(page, 'Send to the agent').click()
  await expect(conversation(page)).toContainText('Will do.')
  const comment = 'src/cart.ts, line 1:\n> export const rate = 0.21\nRead this from the settings'
  expect([comment, '(Revert)'].map((text) => said(model.requests.at(-1)!, text))).toEqual([true, true])
})

test('a diff of 20,000 lines draws only what is in view', async ({ launch, scratch }) => {
  writeFiles(scratch.cwd, { 'big.js': numbered(20_000) })
  const script = [bash('sed -i "0~2s/line/row/" big.js'), { text: 'Done.' }]
  const { page } = await launch({ folders: [scratch.cwd], script })
  await startAgent(page)
  await send(page, 'Rename')
  await button(page, '1 file changed').click()
  const diff = page.getByRole('group', { name: 'Changes to big.js' })
  await expect(diff).toContainText('row 2')
  await expect(async () => {
    await diff.evaluate((element) => element.scrollTo(0, element.scrollHeight))
    await expect(diff).toContainText('row 20000', { timeout: 500 })
  }).toPass()
  expect(await page.getByRole('insertion').count()).toBeLessThan(300)
  await page.setViewportSize({ width: 1000, height: 640 })
  await expect(button(page, 'Revert file')).toBeInViewport()
})
