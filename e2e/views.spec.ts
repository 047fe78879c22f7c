import type { Page } from '@playwright/test'
import { expect, test } from './support/app.ts'
import { cast, endless } from './support/cast.ts'
import { inspect } from './support/inspect.ts'
import { makeRepository } from './support/repository.ts'
import { call } from './support/scripted-model.ts'
import { button, conversation, messageBox, runCommand, send, startAgent } from './support/window.ts'

test.describe.configure({ timeout: 300_000 })

async function inspectDialog(page: Page, name: string) {
  await expect(page.getByRole('dialog').or(page.getByRole('menu'))).toBeVisible()
  await inspect(page, name)
  await page.keyboard.press('Escape')
  await expect(page.getByRole('dialog').or(page.getByRole('menu'))).toBeHidden()
}

test('the first run and Settings', async ({ launch, host }) => {
  const { page } = await launch({ env: { DEEPSEEK_API_KEY: undefined } })
  await expect(button(page, 'Choose a folder')).toBeVisible()
  await inspect(page, 'welcome')
  if (host === 'chromium') {
    await button(page, 'Choose a folder').click()
    await inspectDialog(page, 'folder-picker')
  }
  await button(page, 'Remote hosts').click()
  await inspectDialog(page, 'remote')
  await button(page, 'Settings').click()
  const pages = page.getByRole('navigation', { name: 'Settings pages' }).getByRole('button')
  await expect(pages.first()).toBeVisible()
  for (const each of await pages.all()) {
    await each.click()
    await inspect(page, `settings-${(await each.innerText()).replace(/\W/g, '')}`)
  }
  await page.keyboard.press('Escape')
  await expect(button(page, 'Choose a folder')).toBeVisible()
})

test('the sample, in each view', async ({ launch }) => {
  const { page } = await launch({ env: { DEEPSEEK_API_KEY: undefined } })
  await button(page, 'Try it without one').click()
  await expect(messageBox(page)).not.toBeEmpty()
  await messageBox(page).press('Enter')
  await expect(conversation(page).getByText('Worked for')).toBeVisible({ timeout: 60_000 })
  await inspect(page, 'chat')
  await page.keyboard.press('ControlOrMeta+F')
  await page.getByRole('search').getByRole('textbox').fill('vatOn')
  await inspect(page, 'find')
  await page.keyboard.press('Escape')
  await runCommand(page, 'show or hide the terminal')
  await inspect(page, 'terminal')
  await page.getByRole('group', { name: 'Panels' }).getByRole('button', { name: 'Jobs' }).click()
  await inspect(page, 'jobs')
  await button(page, 'Hide the bottom panel').click()
  await button(page, 'Commands').click()
  await inspectDialog(page, 'palette')
  await button(page, 'Search').click()
  await page.getByRole('combobox').fill('VAT')
  await expect(page.getByRole('option').first()).toBeVisible()
  await inspectDialog(page, 'search')
  for (const control of ['Model', 'Permissions', 'Budget', 'Context']) {
    await page.getByRole('button', { name: new RegExp(`^${control}`) }).click()
    await inspectDialog(page, `composer-${control}`)
  }
  await page.getByRole('tab').click({ button: 'right' })
  await inspectDialog(page, 'tab-menu')
  for (const view of ['Trajectory', 'Changes', 'Files']) {
    await page.getByRole('group', { name: 'Views' }).getByRole('button', { name: view }).click()
    if (view === 'Files') for (const name of ['src', 'cart.js']) await page.getByRole('treeitem', { name }).click()
    await inspect(page, view.toLowerCase())
  }
  await runCommand(page, 'trajectory')
  await button(page, 'Inspector').click()
  await inspect(page, 'inspector')
  await button(page, 'Fork here').click()
  await inspectDialog(page, 'fork')
  await button(page, 'Insights').click()
  await inspect(page, 'insights')
})

test('ten agents, and all that they can ask', async ({ launch, scratch }) => {
  makeRepository(scratch.cwd, { 'cart.js': 'export const total = 1\n' })
  const questions = [{ question: 'Where should the cache live?', options: ['In memory', 'In Redis'] }]
  const script = cast({
    Work: [endless],
    Rename: [call('write', { path: 'prices.js', content: 'export const vat = 0.2\n' }), { text: 'It is done.' }],
    Upgrade: [{ status: 400, body: { error: { message: 'The model is not available.' } } }],
    Cache: [call('ask', { questions })],
    Fetch: [call('bash', { command: 'git fetch', request: { network: true, reason: 'It needs the remote.' } })],
    Design: [call('plan', { plan: '## A cache for prices\n\n1. Add `cache.js`\n2. Read through it' })],
  })
  const { page } = await launch({ script, folders: [scratch.cwd] })
  const begin = async (task: string, status: string, option?: string) => {
    await button(page, 'New agent').click()
    if (option) await button(page, option).click()
    await send(page, task)
    await expect(page.getByRole('tab', { name: `${status} ${task}` })).toBeVisible()
  }
  await startAgent(page)
  await inspect(page, 'new-agent')
  await send(page, 'Work on the checkout page')
  for (const part of ['search', 'the login form', 'invoices', 'flaky tests']) await begin(`Work on ${part}`, 'Running')
  await send(page, 'Then tidy up')
  await inspect(page, 'running')
  await begin('Upgrade the dependencies', 'Failed')
  await inspect(page, 'failed')
  await begin('Cache the prices', 'Waiting for you')
  await inspect(page, 'question')
  await begin('Fetch the latest branches', 'Waiting for you')
  await inspect(page, 'approval')
  await begin('Design a cache', 'Waiting for you', 'Plan')
  await inspect(page, 'plan')
  await begin('Rename the prices', 'Done', 'Worktree')
  await button(page, 'Bring back…').click()
  await inspectDialog(page, 'bring-back')
  await conversation(page)
    .getByRole('button', { name: /^Rewind/ })
    .first()
    .click()
  await inspectDialog(page, 'rewind')
  await button(page, 'Split side by side').click()
  await inspect(page, 'split')
  await page.getByRole('button', { name: /^Inbox/ }).click()
  await inspect(page, 'inbox')
  await runCommand(page, 'worktrees')
  await expect(page.getByRole('region', { name: 'Worktrees' })).toBeVisible()
  await inspect(page, 'worktrees')
  await page.keyboard.press('Escape')
  await runCommand(page, 'show or hide changes')
  await button(page, 'Commit…').click()
  await inspectDialog(page, 'commit')
})
