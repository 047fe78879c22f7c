import { mkdirSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { callTool } from '#testing/call-tool'
import { testHarness } from '#testing/harness'

const source = (lines: number, name = (index: number) => `value${index}`) =>
  Array.from({ length: lines }, (_, index) => `export const ${name(index)} = compute(${index}, 'x')\r\n`).join('')

test('the file tools on a 50 MB file and on 100,000 files', { timeout: 600_000 }, async () => {
  const { ctx, cwd, newAgent } = await testHarness({
    files: {
      big: source(1_000_000),
      medium: source(5000),
      minified: `${`f(a);${'x'.repeat(1000)}`.repeat(9000)}\n${source(9)}`,
    },
  })
  for (let index = 0; index < 100_000; index++) {
    const folder = path.join(cwd, 'src', String(index % 1000))
    if (index < 1000) mkdirSync(folder, { recursive: true })
    writeFileSync(path.join(folder, `f${index}.ts`), `export const item${index} = 1\n`)
  }
  const agent = await newAgent()
  const figures: Record<string, object> = {}
  async function measure(name: string, tool: string, input: object, failure?: string) {
    const delay = monitorEventLoopDelay({ resolution: 1 })
    delay.enable()
    await setTimeout(5)
    const start = performance.now()
    expect((await callTool(ctx, agent, tool, input)).errorCode, name).toBe(failure)
    const ms = Math.round(performance.now() - start)
    await setTimeout(5)
    delay.disable()
    figures[name] = { ms, longestBlockMs: Math.round(delay.max / 1e6) }
  }
  const edit = (old_string: string, more = {}) => ({ path: 'big', old_string, new_string: 'changed', ...more })
  await measure('read 50 MB', 'read', { path: 'big', offset: 900_000, limit: 2000 })
  await measure('edit 50 MB', 'edit', edit('value999000 '))
  await measure('edit 50 MB in 1,000 places', 'edit', edit('777 =', { replace_all: true }))
  await measure('miss in 50 MB', 'edit', edit('export const value500000 = computed('), 'NO_MATCH')
  await callTool(ctx, agent, 'read', { path: 'medium' })
  await measure('rewrite 5,000 lines', 'write', {
    path: 'medium',
    content: source(5000, (n) => `value${n % 5 ? n : 'x'}`),
  })
  await callTool(ctx, agent, 'read', { path: 'minified' })
  await measure('edit one 9 MB line in 9,000 places', 'edit', edit('f(a)', { path: 'minified', replace_all: true }))
  await measure('glob, all match', 'glob', { pattern: '*.ts' })
  await measure('glob, one matches', 'glob', { pattern: '**/7/f99007.ts' })
  await measure('grep, one matches', 'grep', { pattern: 'item99007 ', path: 'src' })
  console.table(figures)
})
