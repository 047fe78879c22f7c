import fs from 'node:fs'
import path from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { fileHistory, netChanges } from '#capabilities/checkpoints/events'
import type { Agent } from '#core/agent/agent'
import { bash, done, git, initRepository, numbered } from '#testing/changes'
import { ask, testHarness, testScratch } from '#testing/harness'
import { writeFiles } from '#testing/scratch'

const [FILES, PER_FOLDER, ANSWER_MS] = [50_000, 20, 2000]

async function timed<T>(figures: Record<string, number>, name: string, work: () => Promise<T>) {
  const start = performance.now()
  const result = await work()
  figures[name] = Math.round(performance.now() - start)
  return result
}

/** How long the last turn's first command was held up. */
function heldMs({ session: { events } }: Agent) {
  const start = events.findLast(({ type }) => type === 'turn/start')!.seq
  const timeOf = (wanted: string) => events.slice(start).find(({ type }) => type === wanted)!.time
  return timeOf('files/checkpoint') - timeOf('tool/start')
}

test('a project of 50,000 files, and a diff of 20,000 lines', { timeout: 600_000 }, async () => {
  const scratch = testScratch()
  const corpus = fs
    .globSync('node_modules/@types/node/*.d.ts')
    .map((file) => fs.readFileSync(file, 'utf8'))
    .join('')
  const files: Record<string, string> = { '.gitignore': 'dist/\n*.log\n/coverage\n', 'big.js': numbered(20_000) }
  for (let index = 0; index < FILES; index++) {
    const [folder, at] = [Math.floor(index / PER_FOLDER), (index * 7919) % (corpus.length - 8000)]
    files[`p${folder % 50}/m${folder}/f${index}.ts`] = `// ${index}\n${corpus.slice(at, at + 200 + (index % 40) * 200)}`
  }
  writeFiles(scratch.cwd, files)
  initRepository(scratch.cwd)
  git(scratch.cwd, 'repack', '-adq', '--window=0')
  await sleep(ANSWER_MS)
  const commands = ['echo >> p0/m0/f0.ts', 'sed -i "0~2s/line/row/" big.js', 'true', 'rm -r p1 p2 p3 p4 p5']
  // The model thinks for a moment, and then takes as long again to write its call.
  const script = async ({ messages }: { messages: { role: string }[] }) =>
    messages.at(-1)!.role === 'tool'
      ? done
      : (await sleep(ANSWER_MS / 2), { ...bash(commands.shift()!), hold: sleep(ANSWER_MS / 2) })
  const figures: Record<string, number> = {}
  const delay = monitorEventLoopDelay()
  const first = await testHarness({ scratch, script })
  let agent = await first.newAgent()
  delay.enable()
  await ask(agent)
  figures.firstEverHeldMs = heldMs(agent)
  await ask(agent)
  figures.laterHeldMs = heldMs(agent)
  const big = netChanges(agent.session.project(fileHistory).batches)[0]!
  const diff = await timed(figures, 'diffMs', () => first.ctx.checkpoints.diff(scratch.cwd, big))
  expect(diff).toMatchObject({ added: 10_000, removed: 10_000 })
  await first.dispose()

  const { ctx, newAgent } = await testHarness({ scratch, script })
  await ask((agent = await newAgent()))
  figures.afterRestartHeldMs = heldMs(agent)
  const timeOf = (wanted: string) => agent.session.events.findLast(({ type }) => type === wanted)!.time
  figures.scanMs = timeOf('turn/end') - timeOf('tool/result')
  await ask(agent)
  const turn = agent.session.project(fileHistory).turns.at(-1)!.seq
  const plan = await timed(figures, 'preview5000Ms', () => ctx.rewind.preview(agent, turn))
  await timed(figures, 'rewind5000Ms', () => ctx.rewind.rewind(agent, { turn, conversation: false, files: plan }))
  expect(fs.globSync('p[1-5]/*/*', { cwd: scratch.cwd })).toHaveLength(5000)
  expect(fs.readFileSync(path.join(scratch.cwd, 'p1/m1/f20.ts'), 'utf8')).toBe(files['p1/m1/f20.ts'])
  figures.projectMb = Math.round(Object.values(files).reduce((sum, text) => sum + text.length, 0) / 2 ** 20)
  figures.storeMb = Math.round((await ctx.checkpoints.usage())[0]!.bytes / 2 ** 20)
  console.log({ ...figures, longestPauseMs: Math.round(delay.max / 1e6) })
})
