import { globSync, readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { expect, test } from 'vitest'
import { userMessage } from '#core/llm/messages'
import { testHarness } from '#testing/harness'

const [SESSIONS, MESSAGES, CHARACTERS] = [10_000, 10, 400]

async function timed(work: () => Promise<unknown>) {
  const start = performance.now()
  await work()
  return Math.round((performance.now() - start) * 10) / 10
}

test('search over 10,000 sessions', { timeout: 600_000 }, async () => {
  const { ctx, scratch } = await testHarness()
  // Real code and prose, so that words are as common and as rare as they are in use.
  const corpus = globSync('node_modules/@types/node/*.d.ts')
    .map((file) => readFileSync(file, 'utf8'))
    .join('')
  for (let index = 0; index < SESSIONS; index++) {
    const session = ctx.sessions.create({ cwd: `/project/${index % 200}`, preset: 'standard' })
    for (let message = 0; message < MESSAGES; message++) {
      const at = ((index * MESSAGES + message) * 7919) % (corpus.length - CHARACTERS)
      const text = `${corpus.slice(at, at + CHARACTERS)}${index === 5 ? ' 修复税率 readStreamBuffer' : ''}`
      session.append('user/message', { message: userMessage(text) })
    }
    session.close()
  }
  const delay = monitorEventLoopDelay({ resolution: 1 })
  delay.enable()
  const figures: Record<string, number> = {
    firstIndexMs: await timed(() => ctx.search.find({ text: 'the', limit: 1 })),
  }
  figures.indexingDelayP99Ms = Math.round(delay.percentile(99) / 1e6)
  figures.indexMb = Math.round(statSync(path.join(scratch.home, 'search.db')).size / 1e6)
  for (const text of [
    'the',
    'fs',
    '税率',
    'StreamBuf',
    'readStreamBuffer',
    'returns the socket error',
    '"the the string"',
  ]) {
    for (const cwd of [undefined, '/project/5']) {
      const runs = []
      for (let run = 0; run < 5; run++) runs.push(await timed(() => ctx.search.find({ text, cwd, limit: 20 })))
      figures[`${text}${cwd ? ', in a project' : ''}`] = runs.sort((a, b) => a - b)[2]!
    }
  }
  const [found] = await ctx.search.find({ text: '税率', limit: 20 })
  figures.deleteMs = await timed(() => ctx.agents.delete(found!.session.id))
  expect(await ctx.search.find({ text: '税率', limit: 20 })).toEqual([])
  console.table(figures)
})
