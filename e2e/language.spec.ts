import type { Page } from '@playwright/test'
import chinese from '../renderer/language/zh-CN.json' with { type: 'json' }
import { expect, test } from './support/app.ts'
import { cast } from './support/cast.ts'
import { makeRepository } from './support/repository.ts'
import { call } from './support/scripted-model.ts'
import { button } from './support/window.ts'

const lang = (page: Page) => page.locator('html')
const ENGLISH = Object.entries({ ...chinese.window, ...chinese.host }).flatMap(([key, text]) =>
  key !== text && /^[A-Z]/.test(key) ? key : [],
)

/** Nothing that is shown, or read out, is an English label or has a placeholder left in it. */
async function check(page: Page, name: string) {
  await expect(page.getByRole('img', { name: '正在加载' })).toHaveCount(0)
  const texts = await page.locator('body *').evaluateAll((elements) =>
    elements
      .filter((element) => !element.closest('pre, code, kbd, .mono'))
      .flatMap((element) => [
        ...['aria-label', 'title', 'placeholder'].map((attribute) => element.getAttribute(attribute)),
        ...[...element.childNodes].map((node) => node.nodeValue),
      ])
      .flatMap((text) => text?.trim() || []),
  )
  const left = texts.filter((text) => ENGLISH.includes(text) || /\{\w+[ }]/.test(text))
  expect.soft(left, name).toEqual([])
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/zh-${name}.png` })
}

async function checkDialog(page: Page, name: string) {
  const dialog = page.getByRole('dialog').or(page.getByRole('menu'))
  await expect(dialog).toBeVisible()
  await check(page, name)
  await page.keyboard.press('Escape')
  await expect(dialog).toBeHidden()
}

test('the window follows the system until a language is chosen, and the choice outlasts a restart', async ({
  launch,
}) => {
  const app = await launch()
  const { page } = app
  await expect(button(page, 'Settings')).toBeVisible()
  const loaded = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name))
  expect(loaded.filter((name) => name.includes('zh-CN'))).toEqual([])

  await page.addInitScript(() => Object.defineProperty(navigator, 'languages', { value: ['zh-CN', 'en'] }))
  await page.reload()
  await expect(lang(page)).toHaveAttribute('lang', 'zh-CN')
  if (app.electron) {
    const menus = () => app.electron!.evaluate(({ Menu }) => Menu.getApplicationMenu()!.items.map(({ label }) => label))
    await expect.poll(menus).toEqual(expect.arrayContaining(['文件', '智能体']))
  }
  await button(page, '设置').click()
  await button(page, '窗口').click()
  await button(page, '语言: 跟随系统').click()
  await page.getByRole('menu').getByText('English').click()
  await button(page, 'Language: English').click()
  await expect(lang(page)).toHaveAttribute('lang', 'en')
  await page.getByRole('menu').getByText('简体中文').click()
  await expect(button(page, '语言: 简体中文')).toBeVisible()

  await app.kill()
  await expect(button((await launch()).page, '语言: 简体中文')).toBeVisible()
})

test('the main views in Chinese', async ({ launch, scratch }) => {
  test.setTimeout(180_000)
  makeRepository(scratch.cwd, { 'cart.js': 'export const total = 1\n' })
  const script = cast({
    改价: [
      call('write', { path: 'prices.js', content: 'export const vat = 0.2\n' }),
      call('bash', { command: 'echo 1 > a.txt', request: { network: true, reason: '需要访问远程仓库。' } }),
      { text: '已经改好了。' },
    ],
    升级: [{ status: 401, body: { error: { message: 'Authentication Fails' } } }],
  })
  const { page } = await launch({ script, folders: [scratch.cwd] })
  const box = page.getByRole('textbox', { name: '消息', exact: true })
  await page.setViewportSize({ width: 900, height: 600 })
  await page.addInitScript(() => Object.defineProperty(navigator, 'languages', { value: ['zh-CN'] }))
  await page.reload()
  await expect(page.getByRole('button', { name: /中开始/ })).toBeVisible()
  await check(page, 'home')

  await page.getByRole('button', { name: /中开始/ }).click()
  for (const control of ['预设', '权限', '模型', '预算']) {
    await page.getByRole('button', { name: new RegExp(`^${control}`) }).click()
    await checkDialog(page, control)
  }
  await box.fill('/comp')
  await expect(page.getByRole('option')).toContainText('总结对话以释放上下文')
  await box.fill('改价')
  await box.press('Enter')
  await expect(page.getByText('允许智能体访问网络？')).toBeVisible()
  await check(page, 'approval')
  await button(page, '允许一次').click()
  await expect(page.getByText(/^用时 [\d.]+ 秒$/)).toBeVisible()
  await expect(page.getByText('2 个文件有变更')).toBeVisible()
  await check(page, 'chat')
  await page.getByRole('button', { name: /^上下文/ }).click()
  await checkDialog(page, 'context')
  await page.getByRole('button', { name: /^回退/ }).first().click()
  await expect(button(page, '回退 2 个文件')).toBeVisible()
  await checkDialog(page, 'rewind')
  await page.getByRole('tab').click({ button: 'right' })
  await checkDialog(page, 'menu')
  await button(page, '命令').click()
  await checkDialog(page, 'palette')
  for (const view of ['轨迹', '变更', '文件']) {
    await page.getByRole('group', { name: '视图' }).getByRole('button', { name: view }).click()
    await check(page, view)
  }

  await button(page, '新建智能体').click()
  await box.fill('升级')
  await box.press('Enter')
  await expect(page.getByText(/^密钥无效.*Authentication Fails/).first()).toBeVisible()
  await check(page, 'failure')
  for (const name of ['收件箱', '洞察', '设置']) {
    await button(page, name).click()
    await check(page, name)
  }
  const pages = page.getByRole('navigation', { name: '设置页面' }).getByRole('button')
  await expect(pages.first()).toBeVisible()
  for (const each of await pages.all()) {
    await each.click()
    await check(page, `settings-${await each.innerText()}`)
  }
})
