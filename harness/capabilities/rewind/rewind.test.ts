import fs from 'node:fs'
import path from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { fileHistory, netChanges } from '#capabilities/checkpoints/events'
import { isSafe } from '#capabilities/checkpoints/results'
import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import { bash, contentsOf, done, git, initRepository, numbered, write } from '#testing/changes'
import { ask, testHarness } from '#testing/harness'
import { writeFiles } from '#testing/scratch'
import type { ScriptedReply } from '#testing/scripted-model'

const turnOf = ({ session }: Agent, index: number) => session.project(fileHistory).turns.at(index)!.seq

async function rewind(ctx: Context, agent: Agent, index: number, conversation = false) {
  const turn = turnOf(agent, index)
  return ctx.rewind.rewind(agent, { turn, conversation, files: (await ctx.rewind.preview(agent, turn)).filter(isSafe) })
}

test('any run of commands is taken back to the byte, and so is the rewind', async () => {
  const name = fc.constantFrom('a', 'b', 'd', 'd/a', 'd/e/f', "'odd é\n*'")
  const command = fc.oneof(
    fc.tuple(name, fc.nat(9)).map(([to, n]) => `mkdir -p "$(dirname ${to})"; printf '${n}\\r\\n\\0\\377' >> ${to}`),
    fc.tuple(fc.constantFrom('mv', 'cp -r', 'ln -sfn'), name, name).map((words) => words.join(' ')),
    fc.tuple(fc.constantFrom('rm -rf', 'chmod 700', 'chmod 755'), name).map((words) => words.join(' ')),
  )
  const script: ScriptedReply[] = []
  const { ctx, scratch } = await testHarness({ script: () => script.shift()! })
  const property = fc.asyncProperty(fc.array(command, { minLength: 3, maxLength: 6 }), async (commands) => {
    const cwd = fs.mkdtempSync(path.join(scratch.cwd, 'case-'))
    writeFiles(cwd, { a: 'a\r\n', 'd/a': 'da', 'd/e/f': 'f' })
    const agent = await ctx.agents.create({ cwd })
    const before = contentsOf(cwd)
    script.push(bash(commands.slice(0, 2).join(';')), ...commands.slice(2).map((each) => bash(each)), done)
    await ask(agent)
    const after = contentsOf(cwd)
    const { seq, failed } = await rewind(ctx, agent, 0)
    expect([failed, contentsOf(cwd)]).toEqual([[], before])
    if (seq) await ctx.rewind.undo(agent, seq)
    expect(contentsOf(cwd)).toEqual(after)
    await agent.dispose()
  })
  await fc.assert(property, { seed: 6, numRuns: 15 })
}, 60_000)

test("the person's later edits are kept or flagged, and git is not touched", async () => {
  const { ctx, cwd, newAgent, model } = await testHarness({
    files: { far: numbered(20), near: numbered(3), '.gitignore': '.env', '.gitattributes': '* text=auto' },
    script: [write('first', '1'), done, bash('sed -i "s/^line 2$/two/" far near'), write('.env', 'x'), done, done],
  })
  initRepository(cwd)
  const agent = await newAgent()
  await ask(agent)
  await ask(agent)
  fs.appendFileSync(path.join(cwd, 'far'), 'mine\n')
  writeFiles(cwd, { near: 'line 1\nmine\nline 3\n', other: 'mine' })
  git(cwd, 'add', 'other')
  const repository = contentsOf(path.join(cwd, '.git'))

  const turn = turnOf(agent, 1)
  const plan = await ctx.rewind.preview(agent, turn)
  expect(plan).toMatchObject([
    { path: '.env', ignored: true },
    { state: 'merged' },
    { path: 'near', state: 'conflict' },
  ])
  expect((await rewind(ctx, agent, 1)).paths).toEqual(['far'])
  expect(contentsOf(cwd)).toMatchObject({ far: `644 ${numbered(20)}mine\n`, first: '644 1', '.env': '644 x' })

  const forced = await ctx.rewind.rewind(agent, { turn, conversation: false, files: [plan[2]!] })
  expect(contentsOf(cwd).near).toBe(`644 ${numbered(3)}`)
  await ctx.rewind.undo(agent, forced.seq!)
  expect(contentsOf(cwd).near).toContain('mine')
  writeFiles(cwd, { near: 'after the preview' })
  const stale = await ctx.rewind.rewind(agent, { turn, conversation: false, files: [plan[2]!] })
  expect(stale.failed).toEqual([{ path: 'near', reason: 'It has changed since the preview.' }])
  expect(contentsOf(path.join(cwd, '.git'))).toEqual(repository)
  await ask(agent)
  expect(model.requests.at(-1)!.raw).toContain('The person changed these files (Rewind)')
})

test('restoring never writes through a link', async () => {
  const { ctx, cwd, newAgent, scratch } = await testHarness({
    files: { file: 'inside', 'folder/file': 'inside', hard: 'inside' },
    script: [bash('rm -r file folder; echo > hard; ln -s ../outside/file file; ln -s ../outside folder'), done],
  })
  const outside = path.join(scratch.root, 'outside')
  writeFiles(outside, { file: 'outside' })
  const [agent, before] = [await newAgent(), contentsOf(cwd)]
  await ask(agent)
  fs.linkSync(path.join(cwd, 'hard'), path.join(outside, 'hard'))
  const untouched = contentsOf(outside)
  const turn = turnOf(agent, 0)
  const files = (await ctx.rewind.preview(agent, turn)).filter((file) => file.path !== 'folder')
  const { failed } = await ctx.rewind.rewind(agent, { turn, conversation: false, files })
  expect(failed).toEqual([{ path: 'folder/file', reason: 'One of its folders has become a link.' }])
  await rewind(ctx, agent, 0)
  expect([contentsOf(cwd), contentsOf(outside)]).toEqual([before, untouched])
  const escape = { path: '../outside/file', spans: [{ after: '644:0' }] }
  await expect(ctx.rewind.revert(agent, escape, { force: true })).rejects.toMatchObject({ code: 'BAD_PATH' })
})

test('a file too large to keep is never replaced or removed', async () => {
  const { ctx, cwd, newAgent } = await testHarness({
    files: { grown: 'small' },
    patch: [{ id: 'checkpoints', config: { maxFileMb: 0.001 } }],
    script: [bash('seq 1000 | tee grown > new'), done],
  })
  const agent = await newAgent()
  await ask(agent)
  const [turn, after] = [turnOf(agent, 0), contentsOf(cwd)]
  const files = await ctx.rewind.preview(agent, turn)
  expect((await ctx.rewind.rewind(agent, { turn, conversation: false, files })).failed).toHaveLength(2)
  expect(contentsOf(cwd)).toEqual(after)
})

test('a rewound conversation goes on from the earlier turn with the later settings, and can be undone', async () => {
  const { ctx, cwd, newAgent, model } = await testHarness({
    script: [write('a', '1'), done, write('b', '2'), done, done],
  })
  const agent = await newAgent()
  await ask(agent, 'First')
  await ask(agent, 'Second')
  ctx.sandbox.setMode(agent, 'read-only')
  const { session } = await rewind(ctx, agent, 1, true)
  expect([Object.keys(contentsOf(cwd)), ctx.sessions.summary(agent.id).archived]).toEqual([['a'], true])

  const next = await ctx.agents.resume(session!.id)
  await ask(next, 'Third')
  expect(model.requests.at(-1)!.raw).toMatch(/First.*Third/)
  expect(model.requests.at(-1)!.raw).not.toMatch(/"Second"|Read them again/)
  expect(ctx.sandbox.mode(next)).toBe('read-only')

  expect((await ctx.rewind.undoConversation(next)).session).toMatchObject({ id: agent.id, archived: false })
  expect(Object.keys(contentsOf(cwd))).toEqual(['a', 'b'])
})

test('with the conversation alone, the files stay and remain the session’s changes', async () => {
  const { ctx, cwd, newAgent } = await testHarness({ script: [write('a', '1'), done] })
  const agent = await newAgent()
  await ask(agent)
  const { session } = await ctx.rewind.rewind(agent, { turn: turnOf(agent, 0), conversation: true, files: [] })
  await ctx.agents.delete(agent.id)
  const next = await ctx.agents.resume(session!.id)
  const [file] = netChanges(next.session.project(fileHistory).batches)
  expect(await ctx.checkpoints.diff(cwd, file!)).toMatchObject({ added: 1 })
  expect(contentsOf(cwd)).toEqual({ a: '644 1' })
})

test("a diff leaves out the person's edits between turns, and a hunk is reverted alone", async () => {
  const { ctx, cwd, newAgent } = await testHarness({
    files: { a: numbered(30) },
    script: [bash('sed -i "s/^line 1$/one/" a'), done, bash('sed -i "s/^line 30$/thirty/" a'), done],
  })
  const agent = await newAgent()
  const edit = (from: string, to: string) => writeFiles(cwd, { a: contentsOf(cwd).a!.slice(4).replace(from, to) })
  await ask(agent)
  edit('line 15', 'mine')
  await ask(agent)
  const file = () => netChanges(agent.session.project(fileHistory).batches)[0]!
  expect(await ctx.checkpoints.diff(cwd, file())).toMatchObject({ added: 2, removed: 2 })
  await ctx.rewind.revert(agent, file(), { hunk: 1 })
  expect(contentsOf(cwd).a).toBe(`644 ${numbered(30).replace('line 1', 'one').replace('line 15', 'mine')}`)
  edit('one', 'uno')
  await expect(ctx.rewind.revert(agent, file(), {})).rejects.toMatchObject({ code: 'CHANGED_SINCE' })
})
