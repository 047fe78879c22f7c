import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from './support/app.ts'
import { guideFiles } from './support/plugins.ts'
import { writeFiles } from './support/scratch.ts'
import { call } from './support/scripted-model.ts'
import { button, conversation, messageBox, send, startAgent } from './support/window.ts'

const example = guideFiles()

test('the guide’s plugin comes into an open window, follows its files, and is set up in Settings', async ({
  launch,
  scratch,
}) => {
  const { page } = await launch({ script: [{ text: 'Hello.' }], folders: [scratch.cwd] })
  await startAgent(page)
  await send(page, 'Hi')
  await expect(conversation(page)).toContainText('Hello.')

  writeFiles(scratch.home, { ...example, 'patch.yml': '# Mine.\n- { id: notes, plugin: ./notes }\n' })
  await button(page, 'Settings').click()
  await button(page, 'Plugins').click()
  const row = page.getByRole('group', { name: 'notes', exact: true })
  await row.getByRole('button', { name: 'Configure' }).click()
  await row.getByLabel('Prefix').fill('NB')
  await row.getByRole('button', { name: 'Save' }).click()
  await expect(row.getByRole('button', { name: 'Save' })).toBeDisabled()
  expect(readFileSync(path.join(scratch.home, 'patch.yml'), 'utf8')).toMatch(/^# Mine\.\n.*prefix: NB/)

  const loop = page.getByRole('group', { name: 'loop', exact: true })
  await loop.getByRole('button', { name: 'Configure' }).click()
  await loop.getByLabel('Max parallel calls').fill('many')
  await loop.getByRole('button', { name: 'Save' }).click()
  await expect(loop.getByRole('alert')).toContainText('expected number')
  await loop.getByLabel('Max parallel calls').fill('4')
  await loop.getByRole('button', { name: 'Save' }).click()
  await expect(loop).toContainText('Needs a restart')

  await button(page, 'Close Settings').click()
  await send(page, '/note Use tabs')
  await expect(page.getByRole('region', { name: 'Notes' })).toContainText('NB Use tabs')
  await messageBox(page).fill('A draft')
  const ui = `import './ui.css'\n${example['notes/ui.tsx']!.replace('"Notes"', '"Jottings"')}`
  writeFiles(scratch.home, { 'notes/ui.tsx': ui, 'notes/ui.css': '[aria-label=Jottings] p { font-style: italic }' })
  const panel = page.getByRole('region', { name: 'Jottings' })
  await expect(panel.getByText('NB Use tabs')).toHaveCSS('font-style', 'italic')
  await expect(messageBox(page)).toBeFocused()

  writeFiles(scratch.home, { 'notes/ui.tsx': 'export default <' })
  await expect(page.getByRole('alert').filter({ hasText: 'ui.tsx' })).toBeVisible()
  writeFiles(scratch.home, { 'notes/ui.tsx': 'throw new Error("out of order")' })
  await expect(page.getByRole('alert').filter({ hasText: 'out of order' })).toBeVisible()
  await expect(panel).toBeVisible()

  await button(page, 'Settings').click()
  await row.getByRole('switch').click()
  await expect(row.getByRole('switch')).not.toBeChecked()
  await button(page, 'Close Settings').click()
  await expect(conversation(page)).toContainText('Hello.')
  await expect(panel).toBeHidden()
})

test('a creator’s plugin is shown whole, and runs once the person agrees', async ({ launch, scratch }) => {
  const code = `${example['notes/index.ts']}// \u202Ehidden`
  const script = [
    call('plugin_define', { name: 'notes', code, ui: example['notes/ui.tsx'] }),
    call('plugin_mount', { name: 'notes', everywhere: true }),
    call('use_tool', { name: 'note', arguments: { text: 'It works' } }),
    { text: 'Done.' },
  ]
  const { page } = await launch({ script, folders: [scratch.cwd] })
  await startAgent(page)
  await page.getByRole('button', { name: /^Preset/ }).click()
  await page.getByRole('menuitemradio', { name: /^Creator/ }).click()
  await send(page, 'Give yourself notes')
  const request = page.getByRole('group', { name: 'Allow the agent to mount the plugin notes?' })
  await expect(request.getByRole('region', { name: 'index.ts' })).toContainText('// \\u{202e}hidden')
  await expect(request.getByRole('region', { name: 'ui.tsx' })).toContainText('rightPanel')
  await button(page, 'Run this code').click()
  await expect(page.getByRole('region', { name: 'Notes' })).toContainText('Note: It works')
})
