import { readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import type { Page } from '@playwright/test'
import { expect, test } from './support/app.ts'
import { cast } from './support/cast.ts'
import { gitIn, makeRepository } from './support/repository.ts'
import { writeFiles } from './support/scratch.ts'
import { call } from './support/scripted-model.ts'
import { button, conversation, messageBox, runCommand, send, startAgent } from './support/window.ts'

const expectDone = (page: Page) => expect(page.getByRole('tab', { name: /^Done/, selected: true })).toBeVisible()

test('the keyboard alone starts an agent, finds text in it and reads a file', async ({ launch, scratch }) => {
  writeFiles(scratch.cwd, { 'src/深.js': '\ufeffconst one = 1\r\nconst two = 2\r\n', 'blob.bin': '\0\0' })
  writeFileSync(path.join(scratch.home, 'outside.txt'), 'not for the viewer')
  symlinkSync(scratch.home, path.join(scratch.cwd, 'src/away'), 'junction')
  const filler = Array.from({ length: 150 }, (_, n) => `Paragraph ${n}. ${'word '.repeat(100)}`).join('\n\n')
  const command = `node -e "for (n = 0; n < 300; n++) console.log(n == 200 ? 'the nee' + 'dle is here' : n)"`
  const script = [{ ...call('bash', { command }), text: 'The **needle** is first.' }, { text: filler }]
  const { page } = await launch({ script, folders: [scratch.cwd] })
  const { keyboard } = page
  await expect(button(page, 'Choose a folder')).toBeVisible()
  await runCommand(page, 'new agent')
  await expect(messageBox(page)).toBeFocused()
  await keyboard.type('Write a lot\n')
  await expectDone(page)
  await expect(conversation(page).getByText('is first.')).toBeHidden()

  await keyboard.press('ControlOrMeta+F')
  await expect(page.getByRole('textbox', { name: 'Find in the conversation' })).toBeFocused()
  await keyboard.type('NEEDLE is')
  await expect(page.getByRole('search')).toContainText('2 of 2')
  const marked = () =>
    page.evaluate(() =>
      Array.from(CSS.highlights.get('found-here') as Iterable<Range>, (range) => {
        const { x, y } = range.getBoundingClientRect()
        return document.elementFromPoint(x + 2, y + 2)?.contains(range.startContainer) && range.toString()
      }),
    )
  await expect.poll(marked).toEqual(['needle is'])
  await expect(conversation(page).getByText('the needle is here')).toBeVisible()
  await keyboard.press('Enter')
  await expect(page.getByRole('search')).toContainText('1 of 2')
  await expect(conversation(page).getByText('is first.')).toBeInViewport()
  await keyboard.press('Escape')
  await expect(page.getByRole('search')).toBeHidden()

  await keyboard.press('ControlOrMeta+Shift+E')
  const item = (name: string) => page.getByRole('treeitem', { name })
  await item('src').press('ArrowRight')
  await item('away').press('Enter')
  await expect(item('away')).toContainText('Cannot be read')
  await keyboard.press('ArrowDown')
  await keyboard.press('Enter')
  await expect(page.getByRole('group', { name: 'src/深.js' })).toHaveText('const one = 1const two = 2')
  await item('blob.bin').press('Enter')
  await expect(page.getByText('This file is not text.')).toBeVisible()
  await item('blob.bin').click({ button: 'right' })
  await page.getByRole('menuitem', { name: 'Mention in the message' }).press('Enter')
  await expect(messageBox(page)).toHaveValue('@blob.bin ')

  await runCommand(page, 'rename')
  await expect(page.getByRole('dialog').getByRole('textbox')).toBeFocused()
  await keyboard.press('Escape')
  await expect(messageBox(page)).toBeFocused()
})

test('history, drafts and sizes are there after kill -9', async ({ launch, scratch }) => {
  const before = await launch({ script: () => ({ text: 'Fine.' }), folders: [scratch.cwd] })
  let { page } = before
  await startAgent(page)
  for (const text of ['first', 'second\nline']) await send(page, text)
  await expect(conversation(page).getByText('Fine.')).toHaveCount(2)
  await button(page, 'New agent').click()
  await expect(button(page, 'Plan')).toBeVisible()
  await button(page, 'Preset: Standard').click()
  await page.getByRole('menuitemradio', { name: 'Minimal' }).click()
  await expect(button(page, 'Plan')).toBeHidden()
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('a') })
  await messageBox(page).fill('unsent')
  const handle = () => page.getByRole('separator', { name: 'Resize the sidebar' })
  await handle().press('ArrowRight')
  await page.reload()
  await expect(handle()).toHaveAttribute('aria-valuenow', '256')

  await before.kill()
  page = (await launch()).page
  await expect(handle()).toHaveAttribute('aria-valuenow', '256')
  await expect(button(page, 'Remove a.txt')).toBeVisible()
  const press = async (key: string, text: string) => {
    await messageBox(page).press(key)
    await expect(messageBox(page)).toHaveValue(text)
  }
  await press('ArrowUp', 'unsent')
  await messageBox(page).fill('')
  await press('ArrowUp', 'second\nline')
  await press('ArrowUp', 'first')
  await press('ArrowDown', 'second\nline')
  await press('ArrowDown', '')
})

test('a moved project is located, and its sessions, changes and worktrees go on', async ({ launch, scratch, host }) => {
  test.skip(host === 'electron', 'Playwright cannot drive the native folder dialog.')
  const [from, to] = [path.join(scratch.cwd, 'shop'), path.join(scratch.cwd, 'moved 店')]
  makeRepository(from, { 'a.txt': 'old\n' })
  const script = cast({
    Edit: [
      call('read', { path: 'a.txt' }),
      call('edit', { path: 'a.txt', old_string: 'old', new_string: 'new' }),
      { text: 'Edited.' },
    ],
    Apart: [call('write', { path: 'b.txt', content: 'apart\n' }), { text: 'Written apart.' }],
    Commit: [call('bash', { command: 'git add b.txt && git commit -qm Second' }), { text: 'Committed.' }],
    Again: [call('bash', { command: 'echo here > c.txt' }), { text: 'Went on.' }],
  })
  const { page, model } = await launch({ script, folders: [from] })
  await startAgent(page)
  await button(page, 'Worktree').click()
  await send(page, 'Apart')
  await expectDone(page)
  await button(page, 'New agent').click()
  await send(page, 'Edit the zebra')
  await expectDone(page)
  const search = async () => {
    await runCommand(page, 'search all')
    await page.getByRole('combobox', { name: 'Search sessions' }).fill('zebra')
    await expect(page.getByRole('option')).toHaveCount(1)
  }
  await search()
  await page.keyboard.press('Escape')

  renameSync(from, to)
  await send(page, 'Again')
  await expect(page.getByRole('group', { name: 'shop was moved or deleted' })).toBeVisible()
  await page.reload()
  await expect(conversation(page).getByText('Edited.')).toBeVisible()
  await button(page, 'Locate…').click()
  await page.getByRole('textbox', { name: 'Folder' }).fill(to)
  await button(page, 'Use this folder').click()
  await expect(page.getByRole('list', { name: 'Sessions in moved 店' }).getByRole('listitem')).toHaveCount(2)

  const lastBefore = model.requests.at(-1)!.messages
  await expect(messageBox(page)).toHaveValue('Again')
  await messageBox(page).press('Enter')
  await expect(conversation(page).getByText('Went on.')).toBeVisible()
  expect(readFileSync(path.join(to, 'c.txt'), 'utf8')).toMatch(/^here/)
  expect(model.requests.at(-1)!.messages.slice(0, lastBefore.length)).toEqual(lastBefore)
  expect(model.requests.at(-1)!.raw).toContain('The project has moved')
  await page.getByRole('button', { name: /^Changes/ }).click()
  await expect(page.getByRole('deletion')).toContainText('old')

  await search()
  await button(page, 'Project: All projects').click()
  await page.getByRole('menuitemradio', { name: 'moved 店' }).click()
  await page.getByRole('combobox', { name: 'Search sessions' }).fill('Apart')
  await page.getByRole('option', { name: /^Apart/ }).click()
  await send(page, 'Commit')
  await expect(conversation(page).getByText('Committed.')).toBeVisible()
  expect(gitIn(to, 'log', '--all', '--format=%s')).toContain('Second')

  await button(page, 'Actions for moved 店').click()
  await page.getByRole('menuitem', { name: 'Remove from the list' }).click()
  await page.getByRole('region', { name: 'Recent projects' }).getByRole('button', { name: 'moved 店' }).click()
  await expect(page.getByRole('list', { name: 'Sessions in moved 店' })).toBeVisible()
})
