import fs from 'node:fs'
import path from 'node:path'
import type { Page } from '@playwright/test'
import { expect, test } from './support/app.ts'
import { bash, contentsOf, numbered, write } from './support/changes.ts'
import { writeFiles } from './support/scratch.ts'
import { button, conversation, messageBox, said, send, startAgent } from './support/window.ts'

async function say(page: Page, text: string, answer: string) {
  await send(page, text)
  await expect(conversation(page).getByText(answer)).toBeVisible()
  await expect(button(page, 'Stop')).toBeHidden()
}

async function openRewind(page: Page, message: string) {
  const bubble = page.getByRole('article', { name: 'You' }).filter({ hasText: message })
  await bubble.hover()
  await bubble.getByRole('button', { name: 'Rewind to before this message' }).click()
  return page.getByRole('dialog')
}

test('the conversation and the files go back, after a restart too, and that can be undone', async ({
  launch,
  scratch,
}) => {
  const { cwd } = scratch
  writeFiles(cwd, { 'old.txt': 'old\r\n' })
  const first = await launch({
    folders: [cwd],
    script: [write('a.txt', 'a'), { text: 'Made it.' }, bash('rm old.txt; echo b > b.txt'), { text: 'Tidied.' }],
  })
  await startAgent(first.page)
  await say(first.page, 'Make a file', 'Made it.')
  const between = contentsOf(cwd)
  await say(first.page, 'Tidy up', 'Tidied.')
  const after = contentsOf(cwd)
  await first.kill()

  const { page, model } = await launch({ script: [{ text: 'Another way.' }] })
  await (await openRewind(page, 'Tidy up')).getByRole('button', { name: 'Rewind 2 files' }).click()
  await expect(conversation(page)).toContainText('You rewound 1 turn and 2 files')
  await expect(conversation(page)).not.toContainText('Tidied.')
  await expect(messageBox(page)).toHaveValue('Tidy up')
  await expect(page.getByRole('tab')).toHaveCount(1)
  expect(contentsOf(cwd)).toEqual(between)

  await button(page, 'Undo').click()
  await expect(conversation(page)).toContainText('Tidied.')
  expect(contentsOf(cwd)).toEqual(after)

  const dialog = await openRewind(page, 'Make a file')
  await dialog.getByLabel('Conversation only').check()
  await dialog.getByRole('button', { name: 'Rewind', exact: true }).click()
  await expect(conversation(page)).toContainText('You rewound 2 turns')
  await say(page, 'Start over', 'Another way.')
  expect(['Make a file', 'b.txt'].map((text) => said(model.requests[0]!, text))).toEqual([false, true])
  expect(contentsOf(cwd)).toEqual(after)
})

test("the preview flags the person's later edits, and Settings shows the disk use", async ({ launch, scratch }) => {
  const { cwd } = scratch
  writeFiles(cwd, { 'far.txt': numbered(20), 'near.txt': numbered(3), 'plain.txt': numbered(3) })
  const script = [bash('sed -i "s/^line 2$/two/" *.txt'), { text: 'Renamed.' }]
  const { page } = await launch({ folders: [cwd], script })
  await startAgent(page)
  await say(page, 'Rename it', 'Renamed.')
  fs.appendFileSync(path.join(cwd, 'far.txt'), 'mine\n')
  writeFiles(cwd, { 'near.txt': 'all mine\n' })
  const mine = contentsOf(cwd)

  const dialog = await openRewind(page, 'Rename it')
  await expect(dialog).toContainText('those edits are kept')
  await expect(dialog.getByRole('checkbox', { name: 'near.txt' })).not.toBeChecked()
  await button(page, 'Preview near.txt').click()
  await expect(dialog.getByRole('deletion')).toHaveText('all mine')
  await dialog.getByLabel('Files only').check()
  await button(page, 'Rewind 2 files').click()
  await expect(conversation(page)).toContainText('You rewound 2 files')
  expect(contentsOf(cwd)).toEqual({
    ...mine,
    'far.txt': `644 ${numbered(20)}mine\n`,
    'plain.txt': `644 ${numbered(3)}`,
  })
  await conversation(page).getByRole('button', { name: 'Undo' }).click()
  await expect.poll(() => contentsOf(cwd)).toEqual(mine)

  await button(page, 'Settings').click()
  await button(page, 'Checkpoints').click()
  await expect(page.getByRole('region', { name: 'Disk use' })).toContainText(/1 session.*MB/)
  await button(page, 'Clear…').click()
  await button(page, 'Clear').click()
  await expect(page.getByText('No checkpoints')).toBeVisible()
})
