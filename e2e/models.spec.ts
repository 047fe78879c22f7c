import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import http from 'node:http'
import type { AddressInfo } from 'node:net'
import path from 'node:path'
import type { Page } from '@playwright/test'
import { expect, test } from './support/app.ts'
import { writeFiles } from './support/scratch.ts'
import { call } from './support/scripted-model.ts'

const NO_KEY = { DEEPSEEK_API_KEY: undefined }

const press = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true }).click()

async function send(page: Page, text: string) {
  await page.getByRole('textbox', { name: 'Message' }).fill(text)
  await press(page, 'Send')
}

const conversation = (page: Page) => page.getByRole('log', { name: 'Conversation' })

test('first run: a key is tested and saved, and an agent answers', async ({ launch, scratch }) => {
  const { page } = await launch({ script: [{ text: 'Hello there.' }], folders: [scratch.cwd], env: NO_KEY })
  await page.getByLabel('API key').fill('not a key')
  await press(page, 'Test and save')
  await expect(page.getByRole('alert')).toContainText('That is not a key')
  await page.getByLabel('API key').fill('sk-typed-0123456789')
  await press(page, 'Test and save')
  await expect(page.getByRole('heading', { name: 'Connect a model' })).toBeHidden()
  await press(page, 'Start in project')
  await send(page, 'Hi')
  await expect(conversation(page)).toContainText('Hello there.')
  expect(await page.content()).not.toContain('sk-typed')
})

test('first run: a local server is found and becomes the model', async ({ launch, scratch }) => {
  const server = http.createServer(({ method }, response) => {
    if (method === 'GET') return response.end('{"data":[{"id":"qwen3-coder","max_model_len":64000}]}')
    return response.end('data: {"choices":[{"delta":{"content":"From nearby."},"finish_reason":"stop"}]}\n\n')
  })
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  const localServers = [
    { id: 'ollama', name: 'Ollama', url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1` },
  ]
  writeFiles(scratch.home, { 'patch.yml': JSON.stringify([{ id: 'provider-setup', config: { localServers } }]) })

  const { page } = await launch({ folders: [scratch.cwd], env: NO_KEY })
  await press(page, 'Local or compatible server')
  await press(page, 'Find servers on this computer')
  await expect(page.getByText('qwen3-coder')).toBeVisible()
  await press(page, 'Add Ollama')
  await press(page, 'Start in project')
  await expect(page.getByRole('button', { name: 'Model: qwen3-coder' })).toBeVisible()
  await send(page, 'Hi')
  await expect(conversation(page)).toContainText('From nearby.')
  server.close()
})

test('a wait is shown and can be cut short, and the model and effort change in mid-session', async ({
  launch,
  scratch,
}) => {
  const limited = { status: 429, headers: { 'retry-after': '3600' }, body: { error: { message: 'Too many requests' } } }
  const script = [
    limited,
    { text: 'First.' },
    { status: 402, body: { error: { message: 'Insufficient Balance' } } },
    { text: 'Second.' },
  ]
  const { page, model } = await launch({ script, folders: [scratch.cwd] })
  await press(page, 'Start in project')
  await send(page, 'Hi')
  await expect(page.getByRole('group', { name: /Attempt 2 of 8 in (1h|59m)/ })).toContainText('Too many requests')
  await press(page, 'Retry now')
  await expect(conversation(page)).toContainText('First.')

  await press(page, 'Model: DeepSeek Flash')
  await expect(page.getByRole('option')).toHaveCount(2)
  await page.keyboard.type('v4 pro')
  await page.keyboard.press('Enter')
  await expect(conversation(page)).toContainText('Switched to DeepSeek V4 Pro')
  await press(page, 'Effort: High')
  await page.getByRole('menuitemradio', { name: 'Max' }).click()
  await send(page, 'Again')
  await expect(conversation(page)).toContainText('no balance')
  await press(page, 'Try again')
  await expect(conversation(page)).toContainText('Second.')
  expect(model.requests.at(-1)).toMatchObject({ model: 'deepseek-v4-pro', reasoning_effort: 'max' })
})

test('an agent stops at its budget, and goes on once that is raised', async ({ launch, scratch }) => {
  const { page } = await launch({
    script: [call('glob', { pattern: '*' }), { text: 'All done.' }],
    folders: [scratch.cwd],
  })
  await press(page, 'Start in project')
  await press(page, 'Budget: no limit')
  await page.getByLabel('Tokens', { exact: true }).fill('100')
  await press(page, 'Save')
  await send(page, 'Hi')
  await expect(conversation(page)).toContainText('has spent its budget')
  await press(page, 'Raise the budget')
  await page.getByLabel('Tokens', { exact: true }).fill('100000')
  await press(page, 'Save')
  await expect(conversation(page)).toContainText('All done.')
  await expect(page.getByRole('button', { name: /Budget: [1-9]\d?% of 100k tokens/ })).toBeVisible()
})

test('Settings tests, signs in to and removes a provider, follows the file, and shows a typo in it', async ({
  launch,
  scratch,
}) => {
  const file = path.join(scratch.home, 'settings.yaml')
  writeFiles(scratch.home, { 'settings.yaml': '# Mine\nidleSeconds: 40\n' })
  const { page } = await launch()
  await press(page, 'Settings')
  await press(page, 'Test DeepSeek')
  await expect(page.getByText('DeepSeek Flash answered.')).toBeVisible()

  await press(page, 'Add a provider')
  await page.getByLabel('Provider', { exact: true }).selectOption('Cloudflare Workers AI')
  await press(page, 'Set up step by step')
  await page.getByLabel(/API key/).fill('made-up-key')
  await press(page, 'Continue')
  await page.getByLabel(/account/i).fill('made-up-account')
  await press(page, 'Continue')
  await expect(page.getByText('saved key')).toBeVisible()
  await press(page, 'Remove Cloudflare Workers AI')
  await press(page, 'Remove')
  await expect(page.getByText('saved key')).toBeHidden()

  const idle = page.getByLabel('Idle limit in seconds')
  await idle.fill('900')
  await idle.press('Enter')
  await expect.poll(() => readFileSync(file, 'utf8')).toBe('# Mine\nidleSeconds: 900\n')
  writeFiles(scratch.home, { 'settings.yaml': 'idleSecs: 5\n' })
  await expect(page.getByRole('alert')).toContainText('"idleSecs"')
  writeFiles(scratch.home, { 'settings.yaml': 'idleSeconds: 5\n' })
  await expect(idle).toHaveValue('5')
  await expect(page.getByRole('alert')).toBeHidden()
})
