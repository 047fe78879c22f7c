import { appendFileSync, createWriteStream, globSync, readFileSync, statSync } from 'node:fs'
import path from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { pipeline } from 'node:stream/promises'
import { expect, test } from 'vitest'
import { testHarness } from '#testing/harness'
import { claudeCodeLog, jsonLines } from '#testing/other-logs'

const OUTPUT_CHARACTERS = 8000

async function measured(work: () => Promise<unknown>) {
  const delay = monitorEventLoopDelay({ resolution: 1 })
  delay.enable()
  const [start, cpu] = [performance.now(), process.cpuUsage()]
  await work()
  const { user, system } = process.cpuUsage(cpu)
  return {
    ms: Math.round(performance.now() - start),
    cpuMs: Math.round((user + system) / 1000),
    delayP99Ms: Math.round(delay.percentile(99) / 1e6),
    peakMb: Math.round(process.resourceUsage().maxRSS / 1024),
  }
}

test.each([1000, 10_000])('import and export of %i turns', { timeout: 600_000 }, async (turns) => {
  const { ctx, cwd, scratch } = await testHarness()
  const corpus = globSync('node_modules/@types/node/*.d.ts')
    .map((file) => readFileSync(file, 'utf8'))
    .join('')
  const at = (name: string) => path.join(scratch.root, name)
  const turn = jsonLines(claudeCodeLog(cwd)).replace(/,\{"type":"image".*?\}\}/, '')
  for (let index = 0; index < turns; index++) {
    const start = (index * 7919) % (corpus.length - OUTPUT_CHARACTERS)
    const rows = turn
      .replaceAll(/"([um]\d|a|b)"/g, `"$1-${index}"`)
      .replace('"42 marbles"', () => JSON.stringify(corpus.slice(start, start + OUTPUT_CHARACTERS)))
    appendFileSync(at('theirs.jsonl'), rows)
  }
  let id = ''
  const load = async (name: string) => {
    const { session, notes } = await ctx.transfer.import({ file: at(name), cwd })
    expect([notes, session.tokens]).toEqual([[], 240 * turns])
    id = session.id
  }
  const save = (format: 'jsonl' | 'html') =>
    pipeline(ctx.transfer.export(id, format), createWriteStream(at(`ours.${format}`)))
  const figures = {
    'import from Claude Code': await measured(() => load('theirs.jsonl')),
    'export as JSON Lines': await measured(() => save('jsonl')),
    'export as a page': await measured(() => save('html')),
    'import of the export': await measured(() => load('ours.jsonl')),
  }
  console.log(`${Math.round(statSync(at('theirs.jsonl')).size / 1e6)} MB, ${ctx.store.read(id, 0).length} events`)
  console.table(figures)
})
