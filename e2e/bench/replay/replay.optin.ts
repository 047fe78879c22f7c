import { chromium } from '@playwright/test'
import { expect, onTestFinished, test } from 'vitest'
import { testHarness } from '#testing/harness'
import { endProcess, startWeb } from '#testing/launch'
import { longLog } from '#testing/long-log'
import { findChromium } from '#testing/programs'
import { scratchEnv } from '#testing/scratch'

const SIZES = [10_000, 100_000]
const SEEKS = 30

/** Runs in the page: does `act`, and resolves with the milliseconds until a frame in which `isDone` has been painted. */
const timed = (act: string, isDone: string) => `new Promise((resolve, reject) => {
  setTimeout(() => reject(new Error('Never came true: ' + ${JSON.stringify(isDone)})), 8000)
  const $ = (selector) => document.querySelector(selector)
  const inView = (text) => [...document.querySelectorAll('.chat-row')].some((row) =>
    row.textContent.includes(text) && getComputedStyle(row).visibility === 'visible' && row.getBoundingClientRect().top < innerHeight)
  const start = performance.now()
  ${act}
  const look = () => (${isDone}) ? setTimeout(() => resolve(performance.now() - start)) : requestAnimationFrame(look)
  requestAnimationFrame(look)
})`

test('opening a long session, and seeking in it', { timeout: 900_000 }, async () => {
  const { ctx, scratch, cwd, model } = await testHarness()
  const logs = SIZES.map((size) => longLog(size, size + 7))
  for (const events of logs) ctx.sessions.create({ cwd, preset: 'standard' }, events).close()
  await ctx.search.find({ text: 'total', limit: 1 })

  const browser = await chromium.launch({ executablePath: findChromium() })
  onTestFinished(() => browser.close())
  const { child, url } = await startWeb([cwd], scratchEnv(scratch, model.url))
  onTestFinished(() => endProcess(child, 'SIGTERM'))
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('Performance.enable', { timeDomain: 'threadTicks' })
  const cpuMs = async () =>
    (await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration')!.value * 1000
  async function measure(work: () => Promise<unknown>) {
    const before = await cpuMs()
    const wall = Math.round(Number(await work()))
    return { wall, cpu: Math.round((await cpuMs()) - before) }
  }
  const run = (act: string, isDone: string) => measure(() => page.evaluate(timed(act, isDone)))
  await page.goto(url)

  for (const [index, size] of SIZES.entries()) {
    const events = logs[index]!
    const steps = events.filter(({ type }) => type === 'step/start').length
    const row = `[title="${size} events"]`
    await page.waitForSelector(row)
    const figures: Record<string, object> = {}
    figures['open: the last reply is on screen'] = await run(`$('${row}').click()`, `inView('Step ${steps}:')`)
    figures['then: all of it has loaded'] = await run('', `$('aside[aria-busy=false]')`)
    figures['switch to Trajectory'] = await run(
      `$('[aria-label=Views] > :nth-child(2)').click()`,
      `$('[data-lane] path') && $('[role=option]')`,
    )

    const track = (await page.locator('.timeline-ruler').boundingBox())!
    const seek = async (number: number, isDone: string) => {
      // The golden ratio spreads the places over the whole session, forwards and backwards.
      await page.mouse.move(track.x + track.width * (((number + 1) * 0.618) % 1), track.y + 5)
      await page.evaluate(
        `void (window.seeking = new Promise((done) => addEventListener('pointerdown', () => done(${timed('', isDone)}), { once: true, capture: true })))`,
      )
      return measure(() => page.mouse.down().then(() => page.evaluate('seeking'))).finally(() => page.mouse.up())
    }
    const spread = async (name: string, isDone: string) => {
      const seeks = []
      for (let number = 0; number < SEEKS; number++) seeks.push(await seek(number, isDone))
      for (const [rank, place] of Object.entries({ median: SEEKS / 2, worst: SEEKS - 1 })) {
        const ranked = (key: 'wall' | 'cpu') => seeks.map((each) => each[key]).sort((a, b) => a - b)[place]
        figures[`${name}, ${rank}`] = { wall: ranked('wall'), cpu: ranked('cpu') }
      }
    }
    const lastReply = `[...document.querySelectorAll('[role=option]:not([data-state=future])')]
      .map((option) => /Step (\\d+):/.exec(option.textContent)?.[1] ?? 0).reduce((most, step) => Math.max(most, step), 0)`
    await spread('seek, until the conversation shows it', `inView('Step ' + ${lastReply} + ':')`)
    await page.getByRole('button', { name: 'Inspector' }).click()
    await page.evaluate(`window.shown = ''`)
    await spread(
      'seek, until the inspector shows it',
      `$('.inspector .badge').textContent !== shown && (shown = $('.inspector .badge').textContent)`,
    )
    await page.getByRole('searchbox').fill('no such words')
    figures['search the main events'] = await run('', `$('.event-none')`)
    expect(await page.locator('*').count()).toBeLessThan(3000)
    console.log(`${events.length} events, ${Math.round(JSON.stringify(events).length / 1e6)} MB. Times in ms:`)
    console.table(figures)
  }
})
