import { mkdirSync, renameSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from './support/app.ts'
import { findSshd } from './support/programs.ts'
import { startScriptedModel } from './support/scripted-model.ts'
import { startRemoteMachine } from './support/sshd.ts'
import { button, conversation, send } from './support/window.ts'

test('a project on another machine opens from the window, and catches up after a lost link', async ({
  launch,
  host,
}) => {
  test.skip(!findSshd() || host === 'electron', 'It needs sshd, and the app opens the host in another process.')
  const away = Promise.withResolvers<void>()
  const model = await startScriptedModel([{ text: 'Working over there.', hold: away.promise }, { text: 'Still here.' }])
  const machine = await startRemoteMachine(model.url)
  mkdirSync(path.join(machine.user, 'shop'))
  try {
    const { page: local } = await launch({ env: { PATH: machine.PATH } })
    await button(local, 'Remote hosts').click()
    await local.getByLabel('Host', { exact: true }).fill('-oProxyCommand=x')
    await button(local, 'Connect').click()
    await expect(local.getByRole('alert')).toContainText('is not a host')
    await local.getByLabel('Host', { exact: true }).fill('devbox')
    await button(local, 'Connect').click()
    const [page] = await Promise.all([local.context().waitForEvent('page'), button(local, 'Open its window').click()])

    await expect(page.getByRole('navigation', { name: 'Sidebar' })).toContainText('devbox')
    await button(page, 'Choose a folder').click()
    await button(page, 'shop').click()
    await button(page, 'Add project').click()
    await send(page, 'Go')
    await expect(conversation(page)).toContainText('Working over there.')

    const keys = path.join(machine.root, 'user.pub')
    renameSync(keys, `${keys}.away`)
    machine.cutLink()
    await expect(page.getByRole('alert')).toContainText('Cannot reach devbox')
    away.resolve()
    renameSync(`${keys}.away`, keys)
    await expect(page.getByRole('alert')).toBeHidden({ timeout: 30_000 })
    await expect(button(page, 'Stop')).toBeHidden()
    await page.reload()
    await send(page, 'There?')
    await expect(conversation(page)).toContainText(/Working over there\..*Still here\./s)
    await page.close()
  } finally {
    await machine.close()
    model.close()
  }
})
