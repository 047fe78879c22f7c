import { mkdirSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from './support/app.ts'
import { button, conversation, messageBox, send, startAgent } from './support/window.ts'

test('tabs reorder, split side by side and come back after a reload', async ({ launch, scratch }) => {
  const { page } = await launch({ folders: [scratch.cwd], script: [{ text: 'One done' }, { text: 'Two done' }] })
  const tabs = page.getByRole('tab')
  await startAgent(page)
  await send(page, 'One')
  await expect(conversation(page)).toContainText('One done')
  await button(page, 'New agent').click()
  await send(page, 'Two')
  await expect(conversation(page)).toContainText('Two done')

  await tabs.last().dragTo(tabs.first())
  await expect(tabs).toHaveText(['Two', 'One'])
  await tabs.first().press('Shift+ArrowRight')
  await expect(tabs).toHaveText(['One', 'Two'])
  await button(page, 'Split side by side').click()
  await messageBox(page).first().fill('For the left')
  await page.reload()
  await expect(conversation(page)).toContainText(['One done', 'Two done'])
  await expect(messageBox(page).first()).toHaveValue('For the left')
  await expect(messageBox(page).last()).toHaveValue('')

  await tabs.first().press('Delete')
  await expect(conversation(page)).toHaveCount(1)
  await page
    .getByRole('list', { name: /^Sessions in/ })
    .getByRole('button', { name: 'Done One' })
    .click()
  await expect(tabs).toHaveText(['Two', 'One'])
  await expect(messageBox(page)).toHaveValue('For the left')
})

test('dropped folders become projects', async ({ launch, scratch, host }) => {
  const folders = ['shop', 'api'].map((name) => path.join(scratch.cwd, name))
  for (const folder of folders) mkdirSync(folder)
  const { page } = await launch()
  await expect(page.getByRole('heading', { name: 'Welcome to Bridle' })).toBeVisible()
  const devtools = await page.context().newCDPSession(page)
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const) {
    await devtools.send('Input.dispatchDragEvent', {
      type,
      x: 600,
      y: 60,
      data: { items: [], files: folders, dragOperationsMask: 1 },
    })
  }
  if (host === 'chromium') {
    const dialog = page.getByRole('dialog')
    await expect(dialog).toContainText('Find “shop” and “api” here')
    await dialog.getByRole('textbox').fill(path.join(scratch.cwd, 'sh'))
    await button(page, 'Add project').click()
    await expect(dialog.getByRole('alert')).toContainText(path.join(scratch.cwd, 'sh'))
    await button(page, 'shop').click()
    await button(page, 'Add project').click()
  }
  await expect(page.getByRole('list', { name: 'Sessions in shop' })).toBeVisible()
  await expect(page.getByRole('tab')).toHaveCount(host === 'chromium' ? 1 : 2)
})

test('with no key, the sample is labelled as a script and its test gets fixed', async ({ launch }) => {
  const { page, model } = await launch({ env: { DEEPSEEK_API_KEY: undefined } })
  await button(page, 'Try it without one').click()
  await expect(page.getByText('A script stands in for the model')).toBeVisible()
  await button(page, 'Send').click()
  await expect(page.getByRole('tab', { name: /^Done/ })).toBeVisible({ timeout: 40_000 })
  await expect(conversation(page).getByText('Worked for')).toBeInViewport()
  await expect(conversation(page).getByRole('insertion').first()).toBeVisible()
  await conversation(page)
    .getByRole('button', { name: /^bash node --test/i })
    .last()
    .click()
  await expect(conversation(page)).toContainText('fail 0')
  expect(model.requests).toEqual([])
})
