import { existsSync } from 'node:fs'
import path from 'node:path'
import type { Page } from '@playwright/test'
import { expect, test } from './support/app.ts'
import { endless } from './support/cast.ts'
import { call } from './support/scripted-model.ts'
import { button, conversation, send, startAgent } from './support/window.ts'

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
  await startAgent(first.page)
  await send(first.page, '/goal The checkout page loads in under a second')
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

test('in plan mode the agent asks, proposes, and changes nothing until its plan is accepted', async ({
  launch,
  scratch,
}) => {
  const write = call('write', { path: 'cache.js', content: '' })
  const questions = [
    { question: 'Where should the cache live?', options: ['In memory', 'In Redis'] },
    { question: 'What should it hold?', options: ['Prices', 'Stock', 'Carts'], multiple: true },
  ]
  const plan =
    '## Cache the prices\n\n1. Add `cache.js`, a map with a **60 s** lifetime.\n2. Use it in `total`.\n3. Run `node --test`.'
  const script = [
    call('ask', { questions }),
    call('plan', { plan }),
    write,
    call('plan', { plan }),
    write,
    { text: 'Built.' },
  ]
  const { page, model } = await launch({ script, folders: [scratch.cwd] })
  await startAgent(page)
  await button(page, 'Plan').click()
  await send(page, 'Add a cache')
  await page.getByRole('radio', { name: 'In Redis' }).check()
  await page.getByRole('checkbox', { name: 'Prices' }).check()
  await page.getByRole('textbox', { name: 'Your own answer' }).last().fill('VAT rates')
  await page.keyboard.press('Enter')
  await page.getByRole('textbox', { name: 'Comment on the plan' }).fill('Think about expiry')
  expect(model.requests[1]!.messages.at(-1)!.content).toMatch(/In Redis[^]*Prices; VAT rates/)
  await button(page, 'Keep planning').click()
  await expect(conversation(page)).toContainText('Denied')
  await page.reload()
  await expect(page.getByRole('group', { name: 'Review the plan' })).toContainText('60 s')
  await page.emulateMedia({ colorScheme: 'dark' })
  expect(existsSync(path.join(scratch.cwd, 'cache.js'))).toBe(false)
  await button(page, 'Accept and start').click()
  await expect(conversation(page)).toContainText('Built.')
  await expect(button(page, 'Plan')).toHaveAttribute('aria-pressed', 'false')
  expect(existsSync(path.join(scratch.cwd, 'cache.js'))).toBe(true)
})

test('a window in the background sends notifications and shows a count', async ({ launch, scratch, host }) => {
  test.skip(host === 'electron', 'The app has a badge in place of a count in its title.')
  const script = [call('ask', { questions: [{ question: 'Which?' }] }), { text: 'Finished.' }]
  const { page } = await launch({ script, folders: [scratch.cwd] })
  const sent: string[] = []
  await page.exposeFunction('record', (line: string) => sent.push(line))
  // A browser under test has no desktop to notify, and its page never loses the focus.
  await page.evaluate(`
    document.hasFocus = () => false
    window.Notification = class {
      static permission = 'granted'
      constructor(title, { body }) { record(title + ': ' + body) }
    }`)
  await startAgent(page)
  await send(page, 'Choose')
  await expect(page).toHaveTitle('(1) Bridle')
  await button(page, 'Let the agent decide').click()
  await expect.poll(() => sent).toEqual(['Choose: Waiting for you', 'Choose: Done'])
  await expect(page).toHaveTitle('(1) Bridle')
  await page.evaluate(`dispatchEvent(new Event('focus'))`)
  await expect(page).toHaveTitle('Bridle')
})
