import type { Page } from '@playwright/test'
import { expect, test } from './support/app.ts'
import { endless } from './support/cast.ts'
import { call } from './support/scripted-model.ts'

async function start(page: Page, message: string) {
  await page.getByRole('button', { name: 'Start in project' }).click()
  await page.getByRole('textbox', { name: 'Message' }).fill(message)
  await page.keyboard.press('Enter')
}

const section = (page: Page, name: string) => page.getByRole('region', { name, exact: true })

test('a goal, to-dos and a schedule are shown, outlive a crash, and answer to their buttons', async ({
  launch,
  scratch,
}) => {
  const items = [
    { text: 'Find the slow query', status: 'done' },
    { text: 'Add an index and measure again', status: 'active' },
    { text: 'Write it up', status: 'pending' },
  ]
  const first = await launch({
    folders: [scratch.cwd],
    script: [
      call('todo', { items }),
      call('schedule', { prompt: 'Check the nightly benchmark', every: 120 }),
      { text: 'A start.' },
      endless,
    ],
  })
  await start(first.page, '/goal The checkout page loads in under a second')
  await expect(section(first.page, 'Goal')).toContainText(/Active.*Round 2 of 20/)
  await expect(section(first.page, 'To do')).toContainText('1 of 3')
  await expect(section(first.page, 'Schedules')).toContainText(/nightly benchmark.*every 2h/)
  await expect.poll(() => first.model.requests.length).toBe(4)
  await first.kill()

  const { page, model } = await launch({
    script: [call('goal', { action: 'complete', text: 'It takes 400 ms.' }), { text: 'Done.' }],
  })
  await expect(section(page, 'Goal')).toContainText('Paused')
  expect(model.requests).toEqual([])
  await page.getByRole('button', { name: 'Edit the goal' }).click()
  await page.getByRole('textbox', { name: 'Goal' }).fill('It loads in half a second')
  await page.getByRole('button', { name: 'Save and start' }).click()
  await expect(section(page, 'Goal')).toContainText(/Complete.*half a second.*400 ms/)
  await page.getByRole('button', { name: 'Cancel this schedule' }).click()
  await expect(section(page, 'Schedules')).toBeHidden()
  await page.getByRole('button', { name: 'Clear the goal' }).click()
  await expect(section(page, 'Goal')).toBeHidden()
})
