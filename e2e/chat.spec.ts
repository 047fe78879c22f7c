import { expect, test } from './support/app.ts'
import { call, type ScriptedReply } from './support/scripted-model.ts'
import { button, conversation, messageBox, said, send, startAgent } from './support/window.ts'

const forever = new Promise(() => {})

test('the composer queues, steers and stops, and waits for an input method', async ({ launch, scratch }) => {
  const gate = Promise.withResolvers<void>()
  const { page, model } = await launch({
    folders: [scratch.cwd],
    script: [
      { text: 'Starting', hold: gate.promise },
      { text: 'Steered', hold: forever },
    ],
  })
  await startAgent(page)
  await messageBox(page).fill('你好')
  await messageBox(page).dispatchEvent('keydown', { key: 'Enter', isComposing: true })
  await messageBox(page).press('Shift+Enter')
  await expect(messageBox(page)).toHaveValue('你好\n')
  await messageBox(page).press('Enter')
  await expect(conversation(page).getByText('Starting')).toBeVisible()

  await send(page, 'Later one')
  await send(page, 'Later two')
  await send(page, 'Right now', 'ControlOrMeta+Enter')
  const queue = page.getByRole('list', { name: 'Queued messages' }).getByRole('listitem')
  await expect(queue).toHaveText([/Later one.*After this turn/, /Later two/, /Right now.*At the next step/])
  gate.resolve()
  await expect(conversation(page).getByText('Steered')).toBeVisible()
  expect([said(model.requests[1]!, 'Right now'), said(model.requests[1]!, 'Later one')]).toEqual([true, false])

  await messageBox(page).fill('Half typed')
  await button(page, 'Stop').click()
  await expect(messageBox(page)).toHaveValue('Later one\n\nLater two\n\nHalf typed')
  await expect(queue).toHaveCount(0)
  await expect(page.getByRole('tab', { name: 'Stopped' })).toBeVisible()
  await page.reload()
  await expect(messageBox(page)).toHaveValue('Later one\n\nLater two\n\nHalf typed')
  expect(model.requests).toHaveLength(2)
})

test('Markdown is formatted and coloured, and can neither run nor load anything', async ({ launch, scratch }) => {
  const text = [
    '# Title &amp; more',
    '<img src=x onerror="document.title=1"> <script>document.title=1</script>',
    '[bad](javascript:alert(1)) [file](file:///notes) [good](https://example.com/a) ![pixel](https://example.com/p.png)',
    '| a | b |\n| - | - |\n| 1 | 2 |',
    '```ts\nconst answer = "<b>"\n```',
  ].join('\n\n')
  const { page } = await launch({ folders: [scratch.cwd], script: [{ reasoning: 'A thought.\n\nAnother.', text }] })
  await startAgent(page)
  await send(page, 'Show me')
  const log = conversation(page)
  await expect(log.getByRole('heading')).toHaveText('Title & more')
  await expect(log.getByRole('cell')).toHaveText(['1', '2'])
  await expect(log.locator('.hljs-string')).toHaveText('"<b>"')
  await expect(log.getByText('<script>document.title=1</script>')).toBeVisible()
  await expect(log.locator('img, script, b')).toHaveCount(0)
  await expect(log.getByRole('link')).toHaveText(['good', 'Image: pixel'])
  await log.getByRole('button', { name: 'Reasoning', expanded: false }).click()
  await expect(log.getByRole('button', { name: 'Reasoning', expanded: true })).toBeVisible()
})

test('a long conversation is drawn in part, and is followed only from the bottom', async ({ launch, scratch }) => {
  const paragraphs = (name: string) =>
    Array.from({ length: 2000 }, (_, index) => `${name} paragraph ${index}.`).join('\n\n')
  const gate = Promise.withResolvers<ScriptedReply>()
  const { page } = await launch({
    folders: [scratch.cwd],
    script: ({ messages }) =>
      messages.at(-1)!.role === 'tool'
        ? gate.promise
        : { ...call('glob', { pattern: '*' }), text: paragraphs('Early') },
  })
  await startAgent(page)
  await send(page, 'Write a lot')
  const log = conversation(page)
  await expect(log.getByText('Early paragraph 1999.')).toBeInViewport()
  expect(await log.locator('p').count()).toBeLessThan(400)

  await log.press('Home')
  await expect(log.getByText('Early paragraph 0.')).toBeInViewport()
  gate.resolve({ text: paragraphs('Late') })
  await expect(page.getByRole('tab', { name: 'Done' })).toBeVisible()
  await expect(log).toHaveAttribute('aria-busy', 'false')
  await expect(log.getByText('Early paragraph 0.')).toBeInViewport()
  await button(page, 'Latest').click()
  await expect(log.getByText('Late paragraph 1999.')).toBeInViewport()
})

test('a failed turn says why and can be tried again, and a message that cannot be sent is kept', async ({
  launch,
  scratch,
}) => {
  const app = await launch({
    folders: [scratch.cwd],
    script: [{ status: 400, body: { error: { message: 'No such model here' } } }, { text: 'Second time lucky' }],
  })
  const { page } = app
  await startAgent(page)
  await send(page, 'Hello')
  await expect(page.getByRole('group', { name: 'The turn failed' })).toContainText('No such model here')
  await button(page, 'Try again').click()
  await expect(conversation(page).getByText('Second time lucky')).toBeVisible()

  // In Electron the window goes with the harness.
  if (await page.evaluate(() => 'bridle' in window)) return
  app.process.kill('SIGKILL')
  await expect(page.getByRole('alert').filter({ hasText: 'Trying again' })).toBeVisible()
  await send(page, 'Anyone?')
  await expect(page.getByRole('alert').filter({ hasText: 'not connected' })).toBeVisible()
  await expect(messageBox(page)).toHaveValue('Anyone?')
})

test('after a lost connection, a reply that is streaming goes on whole', async ({ launch, scratch, host }) => {
  const gate = Promise.withResolvers<void>()
  const { page } = await launch({ folders: [scratch.cwd], script: [{ text: 'Half way', hold: gate.promise }] })
  await startAgent(page)
  await send(page, 'Hello')
  const reply = conversation(page).getByRole('paragraph')
  await expect(reply).toHaveText(['Half way'])
  // The next thing that the page sends closes its channel instead.
  await page.evaluate(`{
    const [channel, method] = ${host === 'chromium' ? "[WebSocket.prototype, 'send']" : "[MessagePort.prototype, 'postMessage']"}
    const original = channel[method]
    channel[method] = function (text) {
      if (typeof text !== 'string') return original.call(this, text)
      channel[method] = original
      this.close()
      this.dispatchEvent(new Event('close'))
      window.wasCut = true
    }
  }`)
  await messageBox(page).fill('Typed meanwhile')
  const lost = page.getByRole('alert').filter({ hasText: 'Trying again' })
  await page.waitForFunction(() => 'wasCut' in window)
  await expect(lost).toBeHidden()
  await expect(reply).toHaveText(['Half way'])
  gate.resolve()
  await expect(conversation(page).getByText('Worked for')).toBeVisible()
  await expect(reply).toHaveText(['Half way'])
  await page.reload()
  await expect(messageBox(page)).toHaveValue('Typed meanwhile')
})
