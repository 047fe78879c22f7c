import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import type { Page } from '@playwright/test'
import { expect, test } from './support/app.ts'
import { writeFiles } from './support/scratch.ts'
import { call } from './support/scripted-model.ts'
import { send, startAgent } from './support/window.ts'

const online = (command: string) =>
  call('bash', { command, request: { network: true, reason: 'It needs the remote.' } })
const click = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true }).click()

test('requests are answered above the composer and in the inbox, and rules are revoked', async ({
  launch,
  scratch,
}) => {
  const outside = path.join(scratch.root, 'notes.txt')
  const { page, model } = await launch({
    folders: [scratch.cwd],
    script: [
      online('git status'),
      online('git status --short'),
      online('git status && echo more'),
      call('write', { path: outside, content: 'one\ntwo\n', access_reason: 'The notes live there.' }),
      { text: 'First part done.' },
      online('git status'),
      { text: 'Second part done.' },
    ],
  })
  const conversation = page.getByRole('log', { name: 'Conversation' })
  const card = page.getByRole('group', { name: /^Allow the agent to/ })
  await startAgent(page)
  await send(page, 'Check the remote')

  await expect(card).toContainText('git status … may use the network')
  await expect(page.getByRole('tab', { name: /Check the remote/ }).getByLabel('Waiting for you')).toBeVisible()
  await page.reload()
  await click(page, 'Always in this project')

  // The rule covers the second command, and not the third.
  await expect(card).toContainText('git status && echo more')
  await expect(conversation).toContainText('A rule allowed: use the network')
  await page.getByRole('textbox', { name: 'Comment for the agent' }).fill('Just write the notes')
  await page.keyboard.press('Enter')

  await expect(card).toContainText(`write ${outside}`)
  expect(model.requests.at(-1)!.messages.at(-1)!.content).toContain('refused this call, and said: Just write the notes')
  await click(page, /^Inbox ?1$/)
  const inbox = page.getByRole('region', { name: 'Requests' })
  await expect(inbox).toContainText('Check the remote')
  expect(existsSync(outside)).toBe(false)
  await inbox.getByRole('button', { name: 'Allow once' }).click()
  await expect(page.getByText('No agent is waiting for you')).toBeVisible()
  await click(page, 'Inbox')
  await expect(conversation).toContainText('First part done.')
  expect(readFileSync(outside, 'utf8')).toBe('one\ntwo\n')

  await click(page, 'Settings')
  await page.getByText('Permissions', { exact: true }).click()
  await page.getByRole('region', { name: 'Rules' }).getByRole('button', { name: 'Revoke' }).click()
  await expect(page.getByText('No rules')).toBeVisible()
  await click(page, 'Settings')
  await send(page, 'Again')
  await expect(card).toContainText('git status')
  await click(page, 'Stop')
  await expect(card).toBeHidden()
})

test('a new tab asks for trust, and starts with the chosen permissions', async ({ launch, scratch }) => {
  writeFiles(scratch.cwd, {
    '.bridle/patch.yml': '- { id: standard/own, plugin: prompt-section, config: { text: Answer in rhyme. } }',
  })
  const { page, model } = await launch({
    folders: [scratch.cwd],
    script: [call('bash', { command: 'echo hi' }), { text: 'Done.' }],
  })
  const notice = page.getByRole('group', { name: 'Do you trust this project?' })
  await startAgent(page)
  await expect(notice).toContainText('.bridle/patch.yml')
  await click(page, 'Trust')
  await expect(notice).toBeHidden()
  await click(page, 'Permissions: Project only')
  await page.getByRole('menuitemradio', { name: 'Careful' }).click()
  await send(page, 'Say hi')
  await expect(page.getByRole('group', { name: 'Allow the agent to run a command?' })).toContainText('echo hi')
  await click(page, 'For this session')
  await expect(page.getByRole('log', { name: 'Conversation' })).toContainText('You allowed for this session')
  expect(model.requests[0]!.messages[0]!.content).toContain('Answer in rhyme.')
})
