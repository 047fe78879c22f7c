import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from './support/app.ts'
import { ROOT } from './support/programs.ts'
import { writeFiles } from './support/scratch.ts'
import { call } from './support/scripted-model.ts'
import { button, conversation, send } from './support/window.ts'

test('another agent is turned on in Settings, shows in the tree, and asks through the inbox', async ({
  launch,
  scratch,
}) => {
  const command = [process.execPath, path.join(ROOT, 'e2e/support/acp-agent.mjs')]
  writeFiles(scratch.home, {
    'settings.yaml': `agents:\n  helper:\n    name: Helper\n    command: ${JSON.stringify(command)}\n`,
  })
  const toolCall = { toolCallId: '1', kind: 'execute', title: 'npm test', rawInput: { command: 'npm test' } }
  const done = { sessionUpdate: 'tool_call_update', toolCallId: '1', status: 'completed', rawOutput: '12 passed' }
  const prompt = JSON.stringify([
    { say: 'I will run the tests.' },
    { ask: toolCall },
    { update: done },
    { say: 'All pass.' },
  ])
  const script = [call('subagent', { name: 'Second opinion', context: 'helper', prompt }), { text: 'It agrees.' }]
  const { page } = await launch({ script, folders: [scratch.cwd] })

  await button(page, 'Settings').click()
  await page.getByText('Integrations').click()
  await page.getByLabel('Exa key').fill('exa-0123456789')
  await page.keyboard.press('Enter')
  await expect(page.getByText('Its key is saved.')).toBeVisible()
  await button(page, 'Turn on Helper').click()
  await expect(button(page, 'Turn off Helper')).toBeVisible()
  expect(readFileSync(path.join(scratch.home, 'settings.yaml'), 'utf8')).not.toContain('exa-0')

  await page.getByRole('button', { name: 'New agent' }).first().click()
  await send(page, 'Get a second opinion.')
  await expect(page.getByText('Helper runs outside Bridle’s sandbox, with all of your rights.')).toBeVisible()
  await button(page, 'Allow once').click()
  await expect(page.getByText('Helper asks leave for this command')).toBeVisible()
  await button(page, 'Allow once').click()
  await expect(conversation(page)).toContainText('It agrees.')
  await page.getByRole('region', { name: 'Agents', exact: true }).getByText('Second opinion', { exact: true }).click()
  await expect(conversation(page)).toContainText(/outside the sandbox.*I will run the tests.*npm test.*All pass/s)
  await expect(button(page, 'Model: Helper')).toBeVisible()
})
