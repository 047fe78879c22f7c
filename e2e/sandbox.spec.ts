import fs from 'node:fs'
import { expect, test } from './support/app.ts'
import { call } from './support/scripted-model.ts'

test('the mode that the composer shows is the one that commands get', async ({ launch, scratch }) => {
  const write = call('bash', { command: 'echo x > inside; echo x > ../outside' })
  const script = [write, { text: 'First done.' }, write, { text: 'Second done.' }, write, { text: 'Third done.' }]
  const { page } = await launch({ script, folders: [scratch.cwd] })
  const written = () => ['inside', '../outside'].filter((name) => fs.existsSync(`${scratch.cwd}/${name}`))
  async function pick(from: string, to: string) {
    await page.getByRole('button', { name: `Permissions: ${from}` }).click()
    await page.getByRole('menuitemradio', { name: to }).click()
  }
  async function runIn(mode: string, answer: string) {
    await expect(page.getByRole('button', { name: `Permissions: ${mode}` })).toBeVisible()
    await page.getByRole('textbox', { name: 'Message' }).fill('Write.')
    await page.getByRole('button', { name: 'Send' }).click()
    await expect(page.getByRole('log', { name: 'Conversation' })).toContainText(answer)
  }

  await page.getByRole('button', { name: 'New agent' }).first().click()
  await pick('Project only', 'Read only')
  await runIn('Read only', 'First done.')
  expect(written()).toEqual([])

  await pick('Read only', 'Project only')
  await pick('Project only', 'No sandbox')
  await page.getByRole('button', { name: 'Cancel' }).click()
  await runIn('Project only', 'Second done.')
  expect(written()).toEqual(['inside'])

  await pick('Project only', 'No sandbox')
  await page.getByRole('button', { name: 'Turn off' }).click()
  await page.reload()
  await runIn('No sandbox', 'Third done.')
  expect(written()).toEqual(['inside', '../outside'])
})

test('Settings shows what this machine enforces', async ({ launch }) => {
  const { page } = await launch()
  await page.getByRole('button', { name: 'Settings' }).click()
  await page.getByRole('button', { name: 'Sandbox' }).click()
  await expect(page.getByRole('group', { name: /^Commands are confined by/ })).toBeVisible()
  await expect(page.getByText('No outside network')).toBeVisible()
})
