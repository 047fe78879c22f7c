import fs from 'node:fs'
import path from 'node:path'
import { expect, test, vi } from 'vitest'
import type { Agent } from '#core/agent/agent'
import { callTool } from '#testing/call-tool'
import { cast } from '#testing/cast'
import { bash, contentsOf, done, initRepository, write } from '#testing/changes'
import { ask, eventsOf, testHarness } from '#testing/harness'
import { writeFiles } from '#testing/scratch'
import { fileHistory, netChanges } from './events.ts'

const changed = ({ session }: Agent) =>
  netChanges(session.project(fileHistory).batches).map(({ path, unsure }) => path + (unsure ? '?' : ''))
const until = (file: string) => vi.waitFor(() => fs.statSync(file), { timeout: 20_000 })
const waitsFor = (name: string) => `until [ -e ${name} ]; do sleep 0.02; done`
const stored = (home: string) => Object.values(contentsOf(path.join(home, 'checkpoints'))).join()

test('a run that only reads makes no store', async () => {
  const script = [{ calls: [{ tool: 'read', args: { path: 'a' } }] }, bash('cat a'), done]
  const { ctx, newAgent, scratch } = await testHarness({ script, files: { a: 'a' } })
  const agent = await newAgent()
  ctx.sandbox.setMode(agent, 'read-only')
  await ask(agent)
  expect(fs.existsSync(path.join(scratch.home, 'checkpoints'))).toBe(false)
})

test('ignored and hidden files are neither reported nor stored, even with the sandbox off', async () => {
  const { ctx, newAgent, scratch } = await testHarness({
    files: {
      '.gitignore': '\uFEFF*.log\r\nbuild/\r\n',
      'src/.gitignore': '!keep.log\n',
      '.bridle/sandbox.yml': 'hidden: [.env]',
      '.env': 'hidden-value',
      'old.log': 'ignored-value',
      seen: 'plain-value',
    },
    script: [bash('mkdir build node_modules; touch build/a node_modules/b c.log src/keep.log; echo >> .env'), done],
  })
  const agent = await newAgent()
  ctx.sandbox.setMode(agent, 'danger-full-access')
  await ask(agent)
  expect(changed(agent)).toEqual(['src/keep.log'])
  expect(stored(scratch.home)).toContain('plain-value')
  expect(stored(scratch.home)).not.toMatch(/hidden-value|ignored-value/)
})

test('a file is not new or gone because the ignore rules changed, and one moved into view is in doubt', async () => {
  const { newAgent } = await testHarness({
    files: { '.gitignore': 'mine/\n*.key\n', 'mine/notes': 'n', 'a.key': 'k', shown: 's' },
    script: [bash('sleep 0.05'), done, bash('touch mine/notes; echo shown > .gitignore; mv a.key b'), done],
  })
  const agent = await newAgent()
  await ask(agent)
  await ask(agent)
  expect(changed(agent)).toEqual(['.gitignore', 'b?'])
})

test('what the person and another agent do is not put down to this one', async () => {
  const { cwd, newAgent } = await testHarness({
    files: { '.gitignore': 'flag-*', mine: '1' },
    script: cast({
      Slow: [
        bash(`touch flag-started; ${waitsFor('flag-go')}; sleep 0.05; echo > slow`),
        () => (writeFiles(cwd, { mine: '2' }), done),
      ],
      Quick: [write('written', 'w'), bash('echo > either'), done],
    }),
  })
  const [slow, quick] = [await newAgent(), await newAgent()]
  const running = ask(slow, 'Slow')
  await until(path.join(cwd, 'flag-started'))
  await ask(quick, 'Quick')
  writeFiles(cwd, { 'flag-go': '' })
  await running
  expect(changed(quick)).toEqual(['either?', 'written'])
  expect(changed(slow).filter((name) => name !== 'mine')).toEqual(['either?', 'slow'])
})

test('edits between turns are left out, and a background job proves nothing', async () => {
  const { ctx, cwd, newAgent } = await testHarness({
    files: { '.gitignore': 'flag-*', mine: '1' },
    script: [
      bash('true'),
      done,
      bash(`${waitsFor('flag-go')}; sleep 0.05; echo > late`, { background: true }),
      done,
      done,
    ],
  })
  const agent = await newAgent()
  await ask(agent)
  writeFiles(cwd, { mine: '2' })
  await ask(agent)
  writeFiles(cwd, { 'flag-go': '' })
  await vi.waitFor(() => expect(eventsOf(agent, 'job/ended')).toHaveLength(1), { timeout: 20_000 })
  await ctx.checkpoints.settled(cwd)
  expect(changed(agent)).toEqual(['late?'])
})

test("a subagent's changes are its parent's too", async () => {
  const { newAgent } = await testHarness({
    script: cast({
      Lead: [{ calls: [{ tool: 'subagent', args: { prompt: 'Help' } }] }, done],
      Help: [write('a', 'a'), bash('echo > b'), done],
    }),
  })
  const agent = await newAgent()
  await ask(agent, 'Lead')
  expect(changed(agent)).toEqual(['a', 'b'])
})

test('the project can be written out as it was after any step', async () => {
  const states: Record<string, string>[] = []
  const steps = [write('new/a', 'a'), bash('rm old; ln -s new link; chmod 700 run'), write('b', 'b'), done]
  const { ctx, cwd, newAgent, scratch } = await testHarness({
    files: { old: 'x\r\n', run: '#!' },
    script: () => steps[states.push(contentsOf(cwd)) - 1]!,
  })
  initRepository(cwd)
  const agent = await newAgent()
  await ask(agent)
  writeFiles(cwd, { later: 'later' })
  const lengths = agent.session.events.flatMap(({ type, seq }) => (type === 'files/changed' ? seq + 1 : []))
  for (const [step, length] of [0, ...lengths].entries()) {
    const target = path.join(scratch.root, `at-${step}`)
    expect(await ctx.checkpoints.writeOut(agent.id, length, target)).toEqual({ exact: true, missing: [] })
    expect(contentsOf(target)).toEqual(states[step])
  }
  expect(lengths).toHaveLength(3)
})

test('past the limits the turn goes on, and the log says what was not recorded', async () => {
  const { cwd, newAgent } = await testHarness({
    files: { a: '', b: '', c: '' },
    patch: [{ id: 'checkpoints', config: { maxFiles: 2 } }],
    script: [bash('touch d'), write('e', 'e'), done],
  })
  const agent = await newAgent()
  expect(await ask(agent)).toEqual({ outcome: 'completed' })
  expect(fs.existsSync(path.join(cwd, 'd'))).toBe(true)
  expect(eventsOf(agent, 'files/unwatched')).toEqual([{ reason: 'The project has over 2 files that are not ignored.' }])
  expect(changed(agent)).toEqual(['e'])
})

test('deleting a session erases what only it needed', async () => {
  const { ctx, cwd, newAgent, scratch } = await testHarness({ files: { a: 'first-text', b: 'second-text' } })
  const [one, two] = [await newAgent(), await newAgent()]
  await callTool(ctx, one, 'bash', { command: 'rm a' })
  await callTool(ctx, two, 'bash', { command: 'true' })
  await ctx.checkpoints.settled(cwd)
  const fork = ctx.sessions.fork(one.id)
  fork.close()
  await ctx.agents.delete(one.id)
  expect(stored(scratch.home)).toContain('first-text')
  await ctx.agents.delete(fork.id)
  expect(stored(scratch.home)).not.toContain('first-text')
  expect(await ctx.checkpoints.usage()).toMatchObject([{ folder: cwd, sessions: 1 }])
  await ctx.agents.delete(two.id)
  expect(stored(scratch.home)).not.toContain('second-text')
  expect(await ctx.checkpoints.usage()).toEqual([])

  // The scanner must not go on counting on what was erased.
  const three = await newAgent()
  await callTool(ctx, three, 'bash', { command: 'rm b' })
  await ctx.checkpoints.settled(cwd)
  const [file] = netChanges(three.session.project(fileHistory).batches)
  expect((await ctx.checkpoints.diff(cwd, file!)).hunks[0]!.lines[0]).toBe('-second-text')
})

test('a store over its size drops the older sessions', async () => {
  const { ctx, cwd, newAgent } = await testHarness({ patch: [{ id: 'checkpoints', config: { maxStoreMb: 1 } }] })
  for (let count = 0; count < 3; count++) {
    await callTool(ctx, await newAgent(), 'bash', { command: 'head -c 400000 /dev/urandom > data' })
    await ctx.checkpoints.settled(cwd)
  }
  await ctx.checkpoints.cleanUp()
  const [usage] = await ctx.checkpoints.usage()
  expect(usage).toMatchObject({ sessions: 1 })
  expect(usage!.bytes).toBeLessThan(2 ** 20)
})
