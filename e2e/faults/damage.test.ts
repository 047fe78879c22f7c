import { cpSync, globSync, readFileSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import { fileHistory, netChanges } from '#capabilities/checkpoints/events'
import { repair } from '#capabilities/persistence/repair'
import { salvageSessions } from '#capabilities/persistence/salvage-sessions'
import { userMessage } from '#core/llm/messages'
import { cliWorld } from '#testing/cli'
import { ask, testClient, testHarness, testScratch } from '#testing/harness'
import { historyOf } from '#testing/imports'
import { call } from '#testing/scripted-model'
import { amount, bridle, dice, failsWith, host, logsIn, patience, soon } from './support.ts'

const PAGE = 4096

function change(file: string, how: (bytes: Buffer) => Buffer): Buffer {
  const bytes = how(readFileSync(file))
  writeFileSync(file, bytes)
  return bytes
}
const wipeHeader = (bytes: Buffer) => bytes.fill('x', 0, PAGE)
const spoil = (text: string) => (bytes: Buffer) => bytes.fill('"', bytes.indexOf(text), bytes.indexOf(text) + 1)

/** A home with every kind of database, and an edit that can be rewound. */
async function usedHome() {
  const script = [
    call('read', { path: 'a.txt' }),
    call('write', { path: 'a.txt', content: 'New' }),
    { text: 'Marbles.' },
  ]
  const { ctx, cwd, scratch, newAgent, dispose } = await testHarness({
    profile: 'web',
    script,
    files: { 'a.txt': 'The old text' },
  })
  const agent = await newAgent()
  await ask(agent)
  await ctx.search.find({ text: 'marbles', limit: 1 })
  await (await ctx.learn.learner()).insights(cwd)
  await testClient(ctx).call('projects.add', { path: cwd })
  await dispose()
  const world = await cliWorld(() => ({ text: 'Fine.' }))
  const files = globSync('**/*.db', { cwd: scratch.home }).map((name) => path.join(scratch.home, name))
  expect(files).toHaveLength(5)
  const [edit] = netChanges(agent.session.project(fileHistory).batches)
  return { scratch, cwd, files, edit: edit!, id: agent.id, env: { ...world.env, BRIDLE_HOME: scratch.home } }
}

test(
  'whatever pages of sessions.db are damaged, the file is kept and what can be read is saved',
  patience,
  async () => {
    const roll = dice()
    const { ctx, cwd, scratch, dispose } = await testHarness()
    const sessions = Array.from({ length: 8 }, () => ctx.sessions.create({ cwd, preset: 'standard' }))
    for (let at = 0; at < 400; at++) {
      const session = sessions[roll(8)]!
      session.append('user/message', { message: userMessage(`${at} 字`.repeat(1 + roll(roll(9) ? 30 : 3000))) })
      session.commit()
    }
    // As a crash leaves it: the last commits are only in the write-ahead log.
    const crashed = testScratch().home
    cpSync(scratch.home, crashed, { recursive: true })
    await dispose()
    const original = logsIn(scratch.home)
    const anyPage = (bytes: Buffer) => PAGE * (1 + roll(bytes.length / PAGE - 1))
    const harms: [source: string, share: number, harm: (bytes: Buffer) => Buffer][] = [
      [scratch.home, 1, wipeHeader],
      [crashed, 0.05, (bytes) => bytes.subarray(0, 0)],
      [scratch.home, 0.9, (bytes, at = anyPage(bytes)) => bytes.fill(0, at, at + PAGE)],
      [
        scratch.home,
        0.9,
        (bytes, at = anyPage(bytes)) => (
          bytes.subarray(at, at + PAGE).forEach((_, index, page) => (page[index] = roll(256))),
          bytes
        ),
      ],
      [scratch.home, 0.4, (bytes) => bytes.subarray(0, bytes.length * 0.6 + roll(bytes.length * 0.3))],
    ]
    for (let round = 0; round < amount(10, 300); round++) {
      const [source, share, harm] = harms[round % harms.length]!
      const { home, root, remove } = testScratch()
      cpSync(source, home, { recursive: true })
      const file = path.join(home, 'sessions.db')
      const bytes = change(file, harm)
      const folder = path.join(root, 'kept')
      if (repair(file, salvageSessions, folder))
        expect(readFileSync(path.join(folder, 'sessions.db')).equals(bytes)).toBe(true)
      expect(repair(file, salvageSessions, folder)).toBeUndefined()

      const logs = logsIn(home)
      for (const [id, log] of logs) expect(log, `round ${round}`).toEqual(original.get(id)!.slice(0, log.length))
      const saved = new Set([...logs.values()].flat().map((event) => JSON.stringify(event)))
      for (const name of globSync(`${folder}/*.jsonl`))
        for (const line of readFileSync(name, 'utf8').split('\n')) saved.add(line)
      const kept = [...original.values()].flat().filter((event) => saved.has(JSON.stringify(event)))
      expect(kept.length, `round ${round}`).toBeGreaterThanOrEqual(400 * share)
      remove()
    }
  },
)

test('with every database damaged, Bridle says what to do, and after a repair all is back', patience, async () => {
  const world = await usedHome()
  const { scratch, cwd, files, id } = world
  const log = logsIn(scratch.home).get(id)
  const damaged = files.map((file) => change(file, wipeHeader))
  const refusal = await bridle(['run', 'Go.'], world)
  expect(refusal).toMatchObject(failsWith('STORAGE_DAMAGED'))
  expect(refusal.stderr).toContain('bridle repair')
  expect(files.map((file) => readFileSync(file))).toEqual(damaged)

  const { stdout } = await bridle(['repair'], world)
  const kept = files.map((file) => readFileSync(/is kept as (.*\.db)\./.exec(stdout.slice(stdout.indexOf(file)))![1]!))
  expect(kept).toEqual(damaged)
  expect(logsIn(scratch.home).get(id)).toEqual(log)
  const client = testClient((await testHarness({ profile: 'web', scratch })).ctx)
  expect(await client.call('projects.list', {})).toMatchObject([{ path: cwd }])
  expect(await client.call('sessions.search', { text: 'marbles' })).toHaveLength(1)
  await client.call('changes.revert', { id, file: world.edit })
  expect(readFileSync(path.join(cwd, 'a.txt'), 'utf8')).toBe('The old text')
})

test('the window’s host outlives damage to the other databases, and names each', patience, async () => {
  const world = await usedHome()
  const { id, cwd } = world
  const files = world.files.filter((file) => !file.endsWith('sessions.db'))
  const damaged = files.map((file) => change(file, file.includes('checkpoints') ? spoil('The old text') : wipeHeader))
  const { client } = await host(world.env)
  const names = (name: string) => ({ code: 'STORAGE_DAMAGED', message: expect.stringContaining(name) })
  await expect(client.call('projects.list', {})).rejects.toMatchObject(names('state.db'))
  await expect(client.call('sessions.search', { text: 'marbles' })).rejects.toMatchObject(names('search.db'))
  await expect(client.call('changes.diff', { id, file: world.edit })).rejects.toMatchObject(names('checkpoints'))
  await expect(client.call('learn.insights', { project: cwd })).rejects.toMatchObject(names('learn.db'))
  expect(await client.call('sessions.list', {})).toHaveLength(1)
  expect(files.map((file) => readFileSync(file))).toEqual(damaged)
  expect(readFileSync(path.join(cwd, 'a.txt'), 'utf8')).toBe('New')
  expect(await bridle(['repair'], world)).toMatchObject(failsWith('STORAGE_BUSY'))
})

test('damage deep in a log ends its feed and all writing, and the rest of the log can be imported', async () => {
  const first = await testHarness()
  const { scratch, cwd } = first
  const session = first.ctx.sessions.create({ cwd, preset: 'standard' })
  for (let at = 0; at < 2200; at++) session.append('user/message', { message: userMessage(`number ${at}`) })
  await first.dispose()
  const file = path.join(scratch.home, 'sessions.db')
  const bytes = change(file, spoil('number 2100'))

  const second = await testHarness({ profile: 'web', scratch })
  const client = testClient(second.ctx)
  const errors: unknown[] = []
  client.subscribe(
    'sessions.watch',
    { id: session.id },
    () => {},
    (error) => errors.push(error.code),
  )
  await expect.poll(() => errors, soon).toEqual(['STORAGE_DAMAGED'])
  await expect(client.call('sessions.create', { cwd })).rejects.toMatchObject({ code: 'STORAGE_DAMAGED' })
  await second.dispose()
  expect(readFileSync(file).equals(bytes)).toBe(true)

  const report = repair(file, salvageSessions, path.join(scratch.root, 'kept'))!
  expect(report).toContain('has its first 2100 events')
  const { ctx } = await testHarness({ scratch })
  const imported = await ctx.transfer.import({ file: /import (.*)/.exec(report)![1]! })
  expect(historyOf(ctx, imported.session.id)).toHaveLength(2199)
})

test('a database from a newer Bridle is refused and left as it is, by a repair too', patience, async () => {
  const world = await usedHome()
  const { scratch, id } = world
  const renew = (file: string) => (new Sqlite(file).exec('PRAGMA user_version = 99').close(), readFileSync(file))
  const files = world.files.filter((file) => !file.endsWith('sessions.db'))
  const newer = files.map(renew)
  const { ctx, dispose } = await testHarness({ profile: 'web', scratch })
  const { call } = testClient(ctx)
  for (const use of [
    () => call('projects.list', {}),
    () => call('sessions.search', { text: 'marbles' }),
    () => call('changes.diff', { id, file: world.edit }),
  ])
    await expect(use()).rejects.toMatchObject({ code: 'NEWER_FORMAT' })
  await dispose()
  newer.push(renew(files[files.push(path.join(scratch.home, 'sessions.db')) - 1]!))
  expect(await bridle(['run', 'Go.'], world)).toMatchObject(failsWith('NEWER_FORMAT'))
  expect((await bridle(['repair'], world)).stdout).toBe('No database is damaged.\n')
  expect(files.map((file) => readFileSync(file))).toEqual(newer)
})
