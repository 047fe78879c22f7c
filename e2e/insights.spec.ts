import { existsSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from './support/app.ts'
import { writeFiles } from './support/scratch.ts'
import { call, type WireRequest } from './support/scripted-model.ts'
import { button, conversation, said, send, startAgent } from './support/window.ts'

/** It makes the same mistake in every session. */
function forgetful({ messages }: WireRequest) {
  const results = messages.filter(({ role }) => role === 'tool').length
  return (
    [call('bash', { command: 'sh check.sh' }), call('bash', { command: 'MODE=test sh check.sh' })][results] ?? {
      text: 'Checked.',
    }
  )
}

test('a repeated failure becomes a proposal, and the next session starts with it once it is accepted', async ({
  launch,
  scratch,
}) => {
  writeFiles(scratch.cwd, { 'check.sh': '[ "$MODE" = test ]' })
  const { page, model } = await launch({ script: forgetful, folders: [scratch.cwd] })
  async function firstRequestOf(task: string) {
    const first = model.requests.length
    await (first ? button(page, 'New agent').first().click() : startAgent(page))
    await send(page, task)
    await expect(conversation(page).getByText('Checked.')).toBeVisible()
    return model.requests[first]!
  }
  await button(page, 'Insights').click()
  await expect(page.getByText('No sessions to learn from yet')).toBeVisible()
  await button(page, 'Insights').click()
  for (const task of ['One', 'Two', 'Three']) await firstRequestOf(task)

  await button(page, 'Insights').click()
  const proposal = page.getByRole('region', { name: 'Proposals' }).getByRole('article')
  await expect(proposal).toContainText('Failed 3 times in 3 of 3 sessions')
  await expect(page.getByRole('figure', { name: 'Failures by tool' })).toContainText('bash3 of 6')
  await proposal.getByRole('button', { name: 'Dismiss' }).click()
  await page.getByText('1 dismissed').click()
  await button(page, 'Restore').click()
  await proposal.getByRole('button', { name: 'Two' }).click()
  await expect(page.getByRole('tab', { name: /Two/ })).toHaveAttribute('aria-selected', 'true')
  await expect(page.getByRole('region', { name: 'Inspector' })).toContainText('sh check.sh')
  expect((await firstRequestOf('Four')).raw).not.toContain('MODE=test')

  await button(page, 'Insights').click()
  await proposal.getByRole('button', { name: 'Edit' }).click()
  const editor = proposal.getByRole('textbox')
  await editor.fill(`${await editor.inputValue()} It needs no database.`)
  await button(page, 'Accept').click()
  const accepted = page.getByRole('region', { name: 'Accepted' })
  await expect(accepted).toContainText('Too early to tell')
  const note =
    'Run `MODE=test sh check.sh` instead of `sh check.sh`, which fails in this project. It needs no database.'
  await button(page, 'Insights').click()
  expect(said(await firstRequestOf('Five'), note)).toBe(true)

  await button(page, 'Insights').click()
  await expect(accepted).toContainText('Failed 1 time in 1 of 1 session')
  await button(page, 'Remove').click()
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click()
  await expect(accepted).toBeHidden()
  expect(existsSync(path.join(scratch.cwd, '.bridle/learned.yml'))).toBe(false)
})
