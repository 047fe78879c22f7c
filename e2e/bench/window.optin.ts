import { once } from 'node:events'
import http from 'node:http'
import type { AddressInfo } from 'node:net'
import { setTimeout as sleep } from 'node:timers/promises'
import { chromium, type Page } from '@playwright/test'
import { expect, onTestFinished, test } from 'vitest'
import { textBlocks, userMessage } from '#core/llm/messages'
import type { Session } from '#core/session/session'
import type { CardView } from '#core/tools/cards'
import { testHarness } from '#testing/harness'
import { endProcess, startWeb } from '#testing/launch'
import { findChromium } from '#testing/programs'
import { scratchEnv } from '#testing/scratch'
import { button, conversation, messageBox, send } from '#testing/window'

const PROSE = 'The **total** is computed in `cart.ts`, which calls [the helper](https://example.com) once per item.\n\n'
const CODE = '```ts\nexport function total(items: Item[]): number {\n  return items.reduce(add, 0)\n}\n```\n\n'

function seed(session: Session, title: string, steps: number, view?: CardView) {
  const model = { provider: 'deepseek', id: 'deepseek-flash' }
  session.append('turn/start', {})
  session.append('user/message', { message: userMessage(title) })
  for (let step = 1; step <= steps; step++) {
    const [callId, name] = [`call-${step}`, 'bash']
    const content = [
      ...textBlocks(`${PROSE}${title}, at ${step}.`),
      { type: 'tool-call' as const, id: callId, name, arguments: '{}' },
    ]
    session.append('step/start', {})
    session.append('assistant/message', {
      message: { role: 'assistant', content, model },
      finish: 'tool-calls',
      runs: [],
    })
    session.append('tool/call', { callId, name, card: view?.card ?? 'terminal', title: 'npm test' })
    session.append('tool/start', { callId })
    session.append('tool/result', {
      message: { role: 'tool', callId, name, content: textBlocks('a line of output\n'.repeat(60)) },
      view,
    })
    session.append('step/end', {})
  }
  session.append('turn/end', { outcome: 'completed' })
  session.close()
}

/** A model that never finishes: 1,000 characters a second, after a first burst if the prompt asks for one. */
async function endlessModel() {
  const server = http.createServer((request, response) => {
    let body = ''
    request.on('data', (chunk) => (body += chunk))
    request.on('end', () => {
      if (!body.includes('"tools"')) return void response.writeHead(400).end()
      const write = (content: string) =>
        response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta: { content } }] })}\n\n`)
      const text = PROSE + CODE
      let at = 0
      response.writeHead(200, { 'content-type': 'text/event-stream' })
      if (body.includes('Burst')) write(text.repeat(1000))
      const timer = setInterval(
        () => write((text + text).slice(at % text.length, (at % text.length) + 20)) && (at += 20),
        20,
      )
      response.on('close', () => clearInterval(timer))
    })
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}

interface TraceEvent {
  name: string
  pid: number
  tid: number
  tdur?: number
  args: { name?: string }
}

/** Times are of the CPU on the page's own thread, so a busy machine changes them little. */
async function measure(page: Page, work: () => Promise<unknown>) {
  const browser = page.context().browser()!
  await browser.startTracing(page, { categories: ['disabled-by-default-devtools.timeline'] })
  const start = performance.now()
  await work()
  const wallMs = Math.round(performance.now() - start)
  const events: TraceEvent[] = JSON.parse((await browser.stopTracing()).toString()).traceEvents
  const threads = new Set(
    events.filter(({ args }) => args?.name === 'CrRendererMain').map(({ pid, tid }) => `${pid}:${tid}`),
  )
  const tasks = events
    .filter(({ name, pid, tid }) => name === 'RunTask' && threads.has(`${pid}:${tid}`))
    .map(({ tdur = 0 }) => tdur / 1000)
  expect(tasks).not.toEqual([])
  return {
    wallMs,
    cpuMs: Math.round(tasks.reduce((sum, ms) => sum + ms)),
    longestTaskMs: Math.round(tasks.reduce((most, ms) => Math.max(most, ms))),
    elements: await page.evaluate('document.querySelectorAll("*").length'),
  }
}

test('the window, with long sessions and ten agents streaming', { timeout: 600_000 }, async () => {
  const { ctx, scratch, cwd } = await testHarness()
  const lines = Array.from(
    { length: 20_000 },
    (_, index) => `${'+-'[index % 2]}const value${index} = compute(${index})`,
  )
  const diff: CardView = {
    card: 'diff',
    path: 'big.ts',
    created: false,
    added: 10_000,
    removed: 10_000,
    hunks: [{ oldStart: 1, newStart: 1, lines }],
  }
  const create = () => ctx.sessions.create({ cwd, preset: 'standard' })
  seed(create(), 'Diff', 1, diff)
  seed(create(), 'Medium', 500)
  seed(create(), 'Long', 5000)
  await ctx.search.find({ text: 'output', limit: 1 })

  const browser = await chromium.launch({ executablePath: findChromium() })
  onTestFinished(() => browser.close())
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } })
  const { child, url } = await startWeb([cwd], scratchEnv(scratch, await endlessModel()))
  onTestFinished(() => endProcess(child, 'SIGTERM'))

  // Done in the page, because Playwright's own searching would be most of what is measured.
  const clickUntil = (selector: string, text: string) => () =>
    page.evaluate(`new Promise((resolve) => {
      document.querySelector(${JSON.stringify(selector)}).click()
      const look = () => document.querySelector('[role=log]')?.textContent.includes(${JSON.stringify(text)}) ? setTimeout(resolve) : requestAnimationFrame(look)
      requestAnimationFrame(look)
    })`)
  const typing = async () => {
    await page.keyboard.type('typing while they all stream '.repeat(3), { delay: 50 })
    await sleep(1000)
  }

  const figures: Record<string, object> = {}
  figures['load the page'] = await measure(page, () => page.goto(url).then(() => page.waitForSelector('[title=Long]')))
  const scriptBytes = await page.evaluate(
    'performance.getEntriesByType("resource").filter(({ name }) => name.endsWith(".js")).reduce((sum, entry) => sum + entry.decodedBodySize, 0)',
  )
  await clickUntil('[title=Diff]', 'Diff, at 1.')()
  figures['open a 20,000-line diff'] = await measure(page, clickUntil('.chat-line', 'value39'))
  figures['open 500 steps'] = await measure(page, clickUntil('[title=Medium]', 'at 500.'))
  figures['open 5,000 steps'] = await measure(page, clickUntil('[title=Long]', 'at 5000.'))
  await page.keyboard.press('ControlOrMeta+F')
  figures['find in 5,000 steps, 13 keys'] = await measure(page, async () => {
    await page.keyboard.type('Long, at 123.', { delay: 50 })
    await page.waitForFunction(`document.querySelector('[data-found]')?.textContent.includes('at 123.')`)
  })
  await page.keyboard.press('Escape')
  await button(page, 'Latest').click()
  for (let agent = 1; agent <= 10; agent++) {
    await button(page, 'New agent').click()
    await send(page, agent === 10 ? 'Burst' : `Agent ${agent}`)
    await conversation(page).getByText('Writing').waitFor()
  }
  figures['type under a 200 KB reply that streams'] = await measure(page, typing)
  figures['switch to 5,000 steps, ten streaming'] = await measure(page, clickUntil('[title=Long]', 'at 5000.'))
  figures['type in 5,000 steps, ten streaming'] = await measure(page, typing)
  expect(await messageBox(page).inputValue()).toHaveLength(87)
  console.table(figures)
  console.log(`JavaScript at start: ${Math.round(Number(scriptBytes) / 1000)} KB`)
})
