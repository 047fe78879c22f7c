import type { Page } from '@playwright/test'
import type { WireRequest } from './scripted-model.ts'

export const messageBox = (page: Page) => page.getByRole('textbox', { name: 'Message' })
export const conversation = (page: Page) => page.getByRole('log', { name: 'Conversation' })
export const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true })

/** From the home screen, which a launch with `folders` and no tabs shows. */
export async function startAgent(page: Page) {
  await page
    .getByRole('button', { name: /^Start in / })
    .first()
    .click()
}

export async function send(page: Page, text: string, key = 'Enter') {
  await messageBox(page).fill(text)
  await messageBox(page).press(key)
}

export async function runCommand(page: Page, words: string) {
  await page.keyboard.press('ControlOrMeta+K')
  await page.keyboard.type(words)
  await page.keyboard.press('Enter')
}

export function said({ messages }: WireRequest, text: string) {
  return messages.some(({ role, content }) => role === 'user' && content.includes(text))
}
