import { createRequire } from 'node:module'
import { readFileSync } from 'node:fs'
import { expect, type Page } from '@playwright/test'
import type * as Axe from 'axe-core'

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8')
const SIZES = [
  { width: 900, height: 600 },
  { width: 1440, height: 900 },
]

async function violations(page: Page): Promise<string[]> {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE)
  return page.evaluate(async () => {
    const results = await (window as unknown as { axe: typeof Axe }).axe.run({ resultTypes: ['violations'] })
    return results.violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`))
  })
}

/**
 * Checks what is on the screen, light and dark, with reduced motion: axe finds nothing serious, and nothing moves.
 * With `SCREENSHOTS` set to a folder, it also takes pictures at two sizes.
 */
export async function inspect(page: Page, name: string): Promise<void> {
  await expect(page.getByRole('img', { name: 'Loading' })).toHaveCount(0)
  const folder = process.env.SCREENSHOTS
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' })
    expect.soft(await violations(page), `${name}, ${colorScheme}`).toEqual([])
    for (const size of folder ? SIZES : []) {
      await page.setViewportSize(size)
      await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))))
      await page.screenshot({ path: `${folder}/${name}-${size.width}-${colorScheme}.png` })
    }
  }
  expect.soft(await page.evaluate(() => document.getAnimations().length), `${name} moves`).toBe(0)
}
