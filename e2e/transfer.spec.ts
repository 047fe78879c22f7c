import { readFileSync } from 'node:fs'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import type { Page } from '@playwright/test'
import { expect, test } from './support/app.ts'
import { claudeCodeLog, codexLog, jsonLines, writeLog } from './support/other-logs.ts'
import { call } from './support/scripted-model.ts'

const conversation = (page: Page) => page.getByRole('log', { name: 'Conversation' })

async function send(page: Page, message: string) {
  await page.getByRole('textbox', { name: 'Message' }).fill(message)
  await page.getByRole('button', { name: 'Send' }).click()
}

async function drop(page: Page, name: string, content: string) {
  const dataTransfer = await page.evaluateHandle(
    (file) => {
      const data = new DataTransfer()
      data.items.add(new File([file.content], file.name))
      return data
    },
    { name, content },
  )
  await page.dispatchEvent('body', 'drop', { dataTransfer })
}

test('a dropped log opens and can be continued, and a file that is no log is refused', async ({ launch, scratch }) => {
  const { page, model } = await launch({ script: [{ text: 'Nine buttons.' }], folders: [scratch.cwd] })
  await expect(page.getByRole('button', { name: 'Import a session…' })).toBeVisible()
  await drop(page, 'prices.jsonl', '{"price":3}\n')
  await expect(page.getByRole('alert')).toContainText('prices.jsonl is not a session log')
  await page.getByRole('button', { name: 'Dismiss' }).click()

  await drop(page, 'theirs.jsonl', `${jsonLines(claudeCodeLog('/elsewhere/shop'))}{"torn`)
  await expect(conversation(page)).toContainText('There are 42.')
  await expect(conversation(page)).toContainText('Imported from Claude Code, where it worked in /elsewhere/shop.')
  await expect(page.getByText('Line 11 of theirs.jsonl is damaged')).toBeVisible()
  await send(page, 'And the buttons?')
  await expect(conversation(page)).toContainText('Nine buttons.')
  expect(model.requests[0]!.raw).toContain('42 marbles')
})

test('a picked log can be exported as JSON Lines, and as a page that loads nothing', async ({
  launch,
  scratch,
  host,
}) => {
  test.skip(host === 'electron', 'Electron saves through a native dialog.')
  const answer = `Saved, in **two** steps:\n\n1. Counted them with \`wc\`.\n2. Wrote the total.\n\n| Kind | Count |\n|---|---|\n| Marbles | 42 |\n\n<img src="/x" onerror="document.title = 'ran'"> sk-scripted-0123456789abcdef`
  const script = [
    call('write', { path: 'count.txt', content: '42\n' }),
    call('subagent', { prompt: 'Check the count' }),
    { text: 'It is right.' },
    { text: answer },
  ]
  const { page } = await launch({ script, folders: [scratch.cwd] })
  const choosing = page.waitForEvent('filechooser')
  await page.getByRole('button', { name: 'Import a session…' }).click()
  await (await choosing).setFiles(writeLog(scratch.root, codexLog(scratch.cwd)))
  await expect(conversation(page)).toContainText('Imported from Codex.')
  await send(page, 'Write it down.')
  await expect(conversation(page)).toContainText('Wrote the total.')

  const save = async (item: string) => {
    const downloading = page.waitForEvent('download')
    await page.getByRole('tab', { name: /Count the marbles/ }).click({ button: 'right' })
    await page.getByRole('menuitem', { name: item }).click()
    const download = await downloading
    const file = path.join(scratch.root, download.suggestedFilename())
    await download.saveAs(file)
    return file
  }
  const lines = await save('Export as JSON Lines')
  expect(path.basename(lines)).toBe('count-the-marbles.jsonl')
  expect(readFileSync(lines, 'utf8')).toContain('It is right.')

  const address = pathToFileURL(await save('Export as a web page')).href
  const requested: string[] = []
  page.on('request', (request) => requested.push(request.url()))
  await page.goto(address)
  await expect(page.getByText(`<img src="/x" onerror="document.title = 'ran'"> [masked]`)).toBeVisible()
  await expect(page).toHaveTitle('Count the marbles.')
  await expect(page.getByAltText('Attached image')).toHaveJSProperty('naturalWidth', 1)
  await page.getByText('wc -l marbles').first().click()
  await expect(page.getByText('42 marbles')).toBeVisible()
  expect(requested).toEqual([address])
})
