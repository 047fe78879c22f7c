import { readFileSync } from 'node:fs'
import path from 'node:path'
import type { Page } from '@playwright/test'
import { expect, test } from './support/app.ts'
import { cast } from './support/cast.ts'
import { startBridle } from './support/launch.ts'
import { scratchEnv, writeFiles } from './support/scratch.ts'
import { call } from './support/scripted-model.ts'
import { button, conversation, send, startAgent } from './support/window.ts'

const events = (page: Page) => page.getByRole('listbox', { name: 'Events' })
const inspector = (page: Page) => page.getByRole('region', { name: 'Inspector' })
const panel = (page: Page) => page.getByRole('complementary', { name: 'Session details' })

const script = cast({
  Fix: [
    { reasoning: 'The rate is probably wrong.', text: 'I will look first.', ...call('read', { path: 'vat.js' }) },
    call('subagent', { prompt: 'Find the callers', name: 'Callers' }),
    call('edit', { path: 'vat.js', old_string: '0.19', new_string: '0.2' }),
    call('bash', {
      command: 'sleep 0.3; echo ran >> runs.txt; echo 3 passed',
      request: { network: true, reason: 'To fetch fixtures' },
    }),
    { text: 'The rate is fixed.' },
  ],
  Find: [call('grep', { pattern: 'rate' }), { text: 'Only the cart calls it.' }],
})

test('a session plays back as it was, and each step can be inspected', async ({ launch, scratch }) => {
  writeFiles(scratch.cwd, { 'vat.js': 'export const rate = 0.19\n' })
  const { page, model } = await launch({ script, folders: [scratch.cwd] })
  await startAgent(page)
  await send(page, 'Fix the VAT')
  await page.getByRole('button', { name: /^Allow once/ }).click()
  await expect(conversation(page)).toContainText('The rate is fixed.')
  const sent = model.requests.length

  await button(page, 'Trajectory').click()
  await expect(page.getByRole('list', { name: 'Lanes' }).getByRole('listitem')).toHaveText(['Agent', 'Callers'])
  await expect(page.locator('[data-lane] [data-look=waiting]')).toHaveCount(1)

  await page.keyboard.press('Home')
  await page.keyboard.press('ArrowRight')
  await expect(conversation(page)).toContainText('Fix the VAT')
  await expect(conversation(page)).not.toContainText('I will look first.')
  await expect(panel(page)).toContainText('As it was')
  await expect(panel(page)).not.toContainText('Callers')
  await page.keyboard.press('ArrowRight')
  await expect(conversation(page)).toContainText('I will look first.')

  await events(page)
    .getByRole('option', { name: /grep rate/ })
    .click()
  await expect(panel(page).getByRole('listitem', { name: 'Callers' })).toContainText('grep rate')

  await page.getByRole('group', { name: 'Show' }).getByRole('button', { name: 'Changes' }).click()
  const files = page.getByRole('region', { name: 'At the playhead' })
  await expect(files).not.toContainText('vat.js')
  await events(page)
    .getByRole('option', { name: /Calls bash/ })
    .click()
  await expect(files).toContainText('export const rate = 0.2')
  await expect(files).not.toContainText('runs.txt')
  await button(page, 'Conversation').click()

  await page.getByRole('searchbox').fill('3 PASSED')
  await expect(events(page).getByRole('option')).toHaveCount(3)
  await events(page).getByRole('option').last().click()
  await expect(inspector(page).getByRole('region', { name: 'Call' })).toContainText(
    /You allowed once.*sleep 0\.3.*3 passed/s,
  )
  await expect(inspector(page)).toContainText('The prefix is intact')
  await page.getByRole('searchbox').fill('')
  await expect(events(page).getByRole('option', { name: /The rate is fixed/ })).toBeVisible()
  await button(page, 'Exact body').click()
  await expect(inspector(page)).toContainText(
    `${Buffer.byteLength(model.requests.at(-2)!.raw).toLocaleString('en')} bytes`,
  )
  await page.getByRole('slider', { name: 'Playhead' }).focus()

  await page.keyboard.press('+')
  await expect(button(page, 'Fit')).toBeEnabled()
  await page.keyboard.press('Home')
  await page.keyboard.press(']')
  await expect(button(page, 'Speed: 2×')).toBeVisible()
  await page.keyboard.press('Space')
  await expect(conversation(page)).toContainText('The rate is fixed.')
  await expect(button(page, 'Play')).toBeVisible()
  await expect(panel(page)).not.toContainText('As it was')

  expect(model.requests).toHaveLength(sent)
  expect(readFileSync(path.join(scratch.cwd, 'runs.txt'), 'utf8')).toBe('ran\n')
})

test('the timeline grows as the agent works, and the pointer scrubs into a reply that was streaming', async ({
  launch,
  scratch,
}) => {
  const { promise: hold, resolve: finish } = Promise.withResolvers<void>()
  const { page } = await launch({ script: [{ text: 'Half a thought', hold }], folders: [scratch.cwd] })
  await startAgent(page)
  await send(page, 'Think')
  await button(page, 'Trajectory').click()
  await expect(conversation(page)).toContainText('Half a thought')
  await expect(events(page).getByRole('option')).toHaveCount(1)
  finish()
  await expect(conversation(page)).toContainText('Worked for')
  await expect(events(page).getByRole('option')).toHaveCount(2)

  const bar = page.locator('[data-lane] [data-look=model]')
  const { x, y, width } = (await bar.boundingBox())!
  await page.mouse.move(x + width - 6, y + 4)
  await expect(page.locator('.timeline-tip')).toContainText('Half a thought')
  await page.mouse.down()
  await page.mouse.up()
  await expect(conversation(page)).toContainText(/Half a thought\s*Writing/)
  await expect(events(page).getByRole('option', { selected: true })).toContainText('Think')
  await page.mouse.dblclick(x + width - 8, y + 4)
  await expect(inspector(page).getByRole('heading', { name: 'Reply' })).toBeVisible()

  await page.keyboard.down('Control')
  await page.mouse.wheel(0, -200)
  await expect(button(page, 'Fit')).toBeEnabled()
})

test('a fork takes a step again with another model and message, beside the original', async ({ launch, scratch }) => {
  const { page, model } = await launch({
    script: ({ model: id, messages }) => ({ text: `${id} answers “${messages.at(-1)!.content}”` }),
    folders: [scratch.cwd],
  })
  await startAgent(page)
  await send(page, 'Hello')
  await expect(conversation(page)).toContainText('answers “Hello”')
  await send(page, 'Use a loop')
  await expect(conversation(page)).toContainText('answers “Use a loop”')

  await button(page, 'Trajectory').click()
  await events(page)
    .getByRole('option', { name: /You Use a loop/ })
    .click()
  await button(page, 'Fork here').click()
  const message = page.getByRole('textbox', { name: 'Your message' })
  await expect(message).toHaveValue('Use a loop')
  await message.fill('Use recursion')
  await page.getByRole('button', { name: /^Model: / }).click()
  await page.getByRole('option', { name: /V4 Pro/ }).click()
  await button(page, 'Fork and run').click()

  const [original, fork] = ['Original', 'Fork'].map((name) => page.getByRole('region', { name, exact: true }))
  await expect(fork!).toContainText('deepseek-v4-pro answers “Use recursion”')
  await expect(fork!).not.toContainText('Use a loop')
  await expect(original!).toContainText('deepseek-flash answers “Use a loop”')
  for (const side of [original!, fork!]) await expect(side.getByRole('definition').first()).toHaveText('1')
  expect(model.requests).toHaveLength(3)

  await button(page, 'Timeline').click()
  await events(page).getByRole('option').last().click()
  await expect(inspector(page)).toContainText('The model changed from deepseek-flash to deepseek-v4-pro')
})

test('a long imported log opens at its end, and replays from its start', async ({ launch, scratch }) => {
  const rows = Array.from({ length: 1000 }, (_, index) => ({
    type: 'message',
    id: `m${index}`,
    parentId: index === 0 ? null : `m${index - 1}`,
    timestamp: new Date(1e12 + index * 1000).toISOString(),
    message: {
      role: index % 2 ? 'assistant' : 'user',
      content: [{ type: 'text', text: `Line ${index}.` }],
      stopReason: 'stop',
    },
  }))
  const header = { type: 'session', version: 3, id: 'long', cwd: scratch.cwd, timestamp: rows[0]!.timestamp }
  writeFiles(scratch.root, { 'pi.jsonl': [header, ...rows].map((row) => `${JSON.stringify(row)}\n`).join('') })
  const imported = await startBridle(
    ['sessions', 'import', path.join(scratch.root, 'pi.jsonl'), '--cwd', scratch.cwd],
    scratchEnv(scratch, 'http://127.0.0.1:1'),
  ).done
  expect(imported.code).toBe(0)

  const { page } = await launch({ script: [{ text: 'Carrying on.' }], folders: [scratch.cwd] })
  await page
    .getByRole('button', { name: /Line 0\./ })
    .first()
    .click()
  await expect(conversation(page).getByText('Line 999.')).toBeInViewport()
  await send(page, 'Go on')
  await expect(conversation(page).getByText('Carrying on.')).toBeInViewport()

  await button(page, 'Trajectory').click()
  await events(page).press('Shift+ArrowLeft')
  await events(page).press('Shift+ArrowLeft')
  await expect(conversation(page).getByText('Line 998.')).toBeInViewport()
  await button(page, 'Show what came before').click()
  await expect(conversation(page).getByText('Line 980.')).toBeInViewport()
  await events(page).press('Home')
  await events(page)
    .getByRole('option', { name: /Reply Line 1\./ })
    .click()
  await expect(inspector(page)).toContainText('An imported log has no system prompt')
  await button(page, 'Conversation').click()
  await expect(conversation(page)).toContainText('Line 1.')
  await expect(conversation(page)).not.toContainText('Line 2.')
})
