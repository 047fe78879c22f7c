import { Transformer } from '@napi-rs/image'
import { expect, test } from './support/app.ts'
import { writeFiles } from './support/scratch.ts'
import type { Aside } from './support/scripted-model.ts'
import { conversation, messageBox, send, startAgent } from './support/window.ts'

test('the gauge shows what fills the context, and compacting leaves a summary to read', async ({ launch, scratch }) => {
  writeFiles(scratch.home, {
    'settings.yaml': 'providers: {deepseek: {models: {deepseek-flash: {contextWindow: 32000}}}}',
  })
  const aside: Aside = ({ messages }) => ({
    text: messages[0]!.content.startsWith('Write a title') ? 'VAT rounding' : '## Findings\n- `cart.ts` rounds twice.',
  })
  const script = [{ text: 'The total is rounded twice. '.repeat(600) }, { text: 'Fixed.' }]
  const { page } = await launch({ script, aside, folders: [scratch.cwd] })
  await startAgent(page)
  await send(page, 'Why is the VAT wrong? Never touch legacy.sql.')
  await expect(page.getByRole('tab', { name: /VAT rounding/ })).toBeVisible()
  await send(page, 'Fix it')
  await expect(conversation(page)).toContainText(/Fixed\..*k in \(0% cached\) · 20 out/)

  await page.getByRole('button', { name: /Context: \d+% full/ }).click()
  const details = page.getByRole('dialog', { name: 'Context and usage' })
  await expect(details).toContainText(/of 32k tokens.*Tool definitions.*Messages.*Last turn.*Session/)
  await details.getByRole('button', { name: 'Compact now' }).click()
  await page.getByRole('button', { name: 'Read summary' }).click()
  await expect(page.getByRole('dialog', { name: 'Summary' })).toContainText(
    /rounds twice.*word for word.*Never touch legacy/,
  )
  await page.keyboard.press('Escape')

  await messageBox(page).fill('/con')
  await expect(page.getByRole('option', { name: /\/context/ })).toBeVisible()
  await page.keyboard.press('Enter')
  await page.keyboard.press('Enter')
  await expect(page.getByRole('group', { name: '/context' })).toContainText('of 32000 tokens')
  await send(page, '/compcat')
  await expect(page.getByRole('alert')).toContainText('There is no command /compcat')
  await expect(messageBox(page)).toHaveValue('/compcat')
})

test('mentions and pasted, dropped and picked files reach the model', async ({ launch, scratch }) => {
  writeFiles(scratch.cwd, { 'src/cart.ts': 'export const rate = 19', 'src/chart.ts': '', 'README.md': '' })
  const { page, model } = await launch({ script: [{ text: 'Seen.' }], folders: [scratch.cwd] })
  await startAgent(page)
  const pixels = Buffer.alloc(3000 * 1500 * 4, Buffer.from([90, 100, 224, 255]))
  const buffer = await Transformer.fromRgbaPixels(pixels, 3000, 1500).png()
  await page.locator('.composer input[type=file]').setInputFiles({ name: 'screen.png', mimeType: 'image/png', buffer })
  await messageBox(page).evaluate((box) => {
    const holding = (name: string) => {
      const data = new DataTransfer()
      data.items.add(new File([`text of ${name}`], name))
      return data
    }
    const options = { bubbles: true, cancelable: true }
    box.dispatchEvent(new ClipboardEvent('paste', { ...options, clipboardData: holding('pasted.log') }))
    for (const name of ['dropped.txt', 'unwanted.txt']) {
      box.dispatchEvent(new DragEvent('drop', { ...options, dataTransfer: holding(name) }))
    }
  })
  await page.getByRole('button', { name: 'Remove unwanted.txt' }).click()
  await messageBox(page).pressSequentially('Compare with @cart')
  await expect(page.getByRole('option')).toHaveText([/cart\.ts/, /chart\.ts/])
  await page.keyboard.press('Tab')
  await expect(messageBox(page)).toHaveValue('Compare with @src/cart.ts ')
  await page.keyboard.press('Enter')

  await expect(conversation(page)).toContainText('Seen.')
  await expect(conversation(page).getByRole('img', { name: 'Attached image' })).toHaveJSProperty('naturalWidth', 2000)
  await expect(conversation(page)).toContainText('pasted.log')
  const { raw } = model.requests[0]!
  for (const text of ['text of pasted.log', 'text of dropped.txt', 'rate = 19']) expect(raw).toContain(text)
  expect(raw).not.toContain('unwanted')
})

test('a session is renamed, forked, archived, found and deleted', async ({ launch, scratch }) => {
  const { page } = await launch({ script: [{ text: '修复了订单税率, in calculateVatRate.' }], folders: [scratch.cwd] })
  await startAgent(page)
  await send(page, 'Fix the tax')
  await expect(conversation(page)).toContainText('calculateVatRate')
  const tabs = page.getByRole('tab', { name: /Fix the tax|Original|Copy/ })
  const choose = async (item: string) => {
    await tabs.last().click({ button: 'right' })
    await page.getByRole('menuitem', { name: item }).click()
  }
  const rename = async (title: string) => {
    await choose('Rename')
    await page.getByRole('textbox', { name: 'Title' }).fill(title)
    await page.keyboard.press('Enter')
    await expect(tabs.last()).toContainText(title)
  }
  await rename('Original')
  await choose('Fork')
  await expect(tabs).toHaveCount(2)
  await rename('Copy')
  await choose('Archive')
  await expect(tabs).toHaveText([/Original/])
  await expect(page.getByText('Copy', { exact: true })).toHaveCount(0)

  await page.keyboard.press('ControlOrMeta+Shift+F')
  await page.keyboard.insertText('税率 vatr')
  await expect(page.getByRole('option')).toHaveText([/Copy.*Archived/, /Original/])
  await expect(page.locator('mark').first()).toHaveText('VatR')
  await page.keyboard.press('Enter')
  await expect(tabs).toHaveCount(2)

  await choose('Delete')
  await page.getByRole('button', { name: 'Delete', exact: true }).click()
  await expect(tabs).toHaveText([/Original/])
  await choose('Archive')
  await page.getByRole('button', { name: 'project', exact: true }).click({ button: 'right' })
  await page.getByRole('menuitem', { name: 'Archived sessions' }).click()
  await expect(page.getByRole('dialog')).toContainText('Original')
  await page.getByRole('button', { name: 'Restore' }).click()
  await expect(page.getByRole('dialog')).toContainText('Nothing is archived')
})
