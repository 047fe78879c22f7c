import { statSync } from 'node:fs'
import path from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { expect, test } from 'vitest'
import { PATTERNS } from '#capabilities/learn/results'
import { testHarness } from '#testing/harness'
import { generateHistory, score } from '#testing/history/generate'
import { SessionScript } from '#testing/history/script'

/** The miners were tuned on seeds 0 to 39. Tune on those, and leave these for the figures. */
const [FIRST_SEED = 6000, SEEDS = 100] = process.env.SEEDS?.split('+').map(Number) ?? []

test('patterns found and proposals true, in synthetic histories', { timeout: 600_000 }, async () => {
  const rows = Object.fromEntries(
    [...PATTERNS, 'all'].map((name) => [name, { planted: 0, found: 0, proposed: 0, true: 0 }]),
  )
  const { ctx } = await testHarness()
  const learner = await ctx.learn.learner()
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
    const planted = generateHistory(ctx, `/project/${seed}`, seed)
    const { proposals } = await learner.insights(`/project/${seed}`)
    const { missed, untrue, leaks } = score(planted, proposals)
    expect(leaks).toEqual([])
    if (process.env.SEEDS)
      console.log(
        seed,
        missed.map(({ name }) => name),
        untrue.map(({ title }) => title),
      )
    for (const [name, row] of Object.entries(rows)) {
      const count = (things: { pattern: string }[]) =>
        things.filter(({ pattern }) => name === 'all' || pattern === name).length
      row.planted += count(planted)
      row.found += count(planted) - count(missed)
      row.proposed += count(proposals)
      row.true += count(proposals) - count(untrue)
    }
  }
  console.table(rows)
  expect(rows.all!.found / rows.all!.planted).toBeGreaterThanOrEqual(0.9)
  expect(rows.all!.true / rows.all!.proposed).toBeGreaterThanOrEqual(0.9)
})

test.each([1000, 10_000])('mining %i sessions', { timeout: 900_000 }, async (size) => {
  const { ctx, cwd, scratch } = await testHarness()
  generateHistory(ctx, cwd, 7000, size)
  const learner = await ctx.learn.learner()
  async function mine() {
    const delay = monitorEventLoopDelay({ resolution: 1 })
    const [start, cpu] = [performance.now(), process.cpuUsage()]
    delay.enable()
    const { sessions } = await learner.insights(cwd)
    const { user, system } = process.cpuUsage(cpu)
    const figures = {
      sessions,
      ms: performance.now() - start,
      cpuMs: (user + system) / 1000,
      pauseP99Ms: delay.percentile(99) / 1e6,
      longestPauseMs: delay.max / 1e6,
    }
    delay.disable()
    return Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Math.round(value)]))
  }
  const first = await mine()
  new SessionScript().say('One more.').run('ls').store(ctx, cwd)
  console.table({ first, 'after one more': await mine() })
  const megabytes = (name: string) => Math.round(statSync(path.join(scratch.home, name)).size / 1e6)
  console.log({ logMb: megabytes('sessions.db'), digestMb: megabytes('learn.db') })
  expect(first.sessions).toBe(size)
})
