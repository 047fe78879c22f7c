import fs from 'node:fs'
import path from 'node:path'
import { expect, test, vi } from 'vitest'
import { cast } from '#testing/cast'
import { bash, contentsOf, done, write } from '#testing/changes'
import { ask, testHarness } from '#testing/harness'
import { endProcess, startBridle } from '#testing/launch'
import { scratchEnv, writeFiles } from '#testing/scratch'
import { fileHistory, netChanges } from './events.ts'

const until = (file: string) => vi.waitFor(() => fs.statSync(file), { timeout: 20_000 })

test('what another Bridle writes in the folder is not put down to this one', async () => {
  const { cwd, newAgent, scratch, model } = await testHarness({
    files: { '.gitignore': 'flag-*' },
    script: cast({
      Slow: [bash('touch flag-started; until [ -e flag-go ]; do sleep 0.02; done; sleep 0.05; echo > slow'), done],
      Quick: [write('written', 'w'), bash('echo > either'), done],
    }),
  })
  const agent = await newAgent()
  const running = ask(agent, 'Slow')
  await until(path.join(cwd, 'flag-started'))
  expect(await startBridle(['run', 'Quick'], scratchEnv(scratch, model.url), cwd).done).toMatchObject({ code: 0 })
  writeFiles(cwd, { 'flag-go': '' })
  await running
  const changed = netChanges(agent.session.project(fileHistory).batches)
  expect(changed.map(({ path, unsure }) => [path, unsure])).toEqual([
    ['either', true],
    ['slow', undefined],
  ])
})

test('a command that Bridle died in can still be rewound', async () => {
  const script = [bash('rm precious; touch flag; sleep 60')]
  const { ctx, cwd, scratch, model } = await testHarness({ files: { precious: 'mine' }, script })
  const before = contentsOf(cwd)
  const { child } = startBridle(['run', 'Go'], scratchEnv(scratch, model.url), cwd)
  await until(path.join(cwd, 'flag'))
  await endProcess(child, 'SIGKILL')
  const agent = await ctx.agents.resume(ctx.store.list()[0]!.id)
  const turn = agent.session.project(fileHistory).turns[0]!.seq
  const files = await ctx.rewind.preview(agent, turn)
  expect(files).toMatchObject([
    { path: 'flag', unsure: true },
    { path: 'precious', unsure: true },
  ])
  await ctx.rewind.rewind(agent, { turn, conversation: false, files })
  expect(contentsOf(cwd)).toEqual(before)
})
