import fs from 'node:fs'
import { expect, test } from 'vitest'
import { callTool } from '#testing/call-tool'
import { cast } from '#testing/cast'
import { writeFiles } from '#testing/scratch'
import { call } from '#testing/scripted-model'
import { LINES, worktreeRig } from '#testing/worktrees'

const script = cast({
  Edit: [call('bash', { command: 'cat draft >> a.txt; ls > listing' }), { text: 'Edited.' }],
  Look: [{ text: 'Fine.' }],
  Pass: [call('subagent', { prompt: 'Edit' }), { text: 'Passed on.' }],
})

test.each(['fresh', 'fork'])(
  'a %s child starts from its parent’s uncommitted files, and the parent takes its work',
  async (context) => {
    const { ctx, cwd, newAgent, read, git } = await worktreeRig({}, script)
    writeFiles(cwd, { draft: 'eight\n', key: 'secret', '.bridle/sandbox.yml': 'hidden: [key]' })
    const [parent, status] = [await newAgent(), git('status', '--short')]
    const { text } = await callTool(ctx, parent, 'subagent', { prompt: 'Edit', worktree: true, context })
    expect(text).toMatch(/Edited\.\n\n.*\(a\.txt, listing\)/)
    expect(git('status', '--short')).toBe(status)
    expect(git('ls-tree', '--name-only', ctx.worktrees.list(cwd)[0]!.branch)).not.toContain('key')
    // Under Landlock alone, a hidden file in the project makes each command ask.
    fs.rmSync(`${cwd}/key`)

    await callTool(ctx, parent, 'bash', { command: /`([^`]+git apply)`/.exec(text)![1] })
    expect([read('a.txt'), read('listing')]).toEqual([`${LINES}eight\n`, 'a.txt\ndraft\nlisting\n'])
    expect((await ctx.worktrees.preview(ctx.worktrees.list(cwd)[0]!.branch)).files).toEqual([])
  },
)

test('a child that changed nothing leaves no worktree, and a read-only parent can make none', async () => {
  const { ctx, cwd, newAgent } = await worktreeRig({}, script)
  const parent = await newAgent()
  const spawn = () => callTool(ctx, parent, 'subagent', { prompt: 'Look', worktree: true })
  expect((await spawn()).text).toContain('its worktree was removed')
  ctx.sandbox.setMode(parent, 'read-only')
  expect(await spawn()).toMatchObject({ errorCode: 'READ_ONLY' })
  expect(ctx.worktrees.list(cwd)).toEqual([])
})

test('children share their parent’s worktree, and the work of one with its own goes back to the parent’s', async () => {
  const { ctx, cwd, inWorktree, read } = await worktreeRig({}, script)
  const { agent } = await inWorktree()
  writeFiles(agent.cwd, { draft: 'eight\n' })
  await callTool(ctx, agent, 'subagent', { prompt: 'Pass', worktree: true })
  const { branch } = ctx.worktrees.list(cwd)[1]!
  await ctx.worktrees.bringBack(branch, (await ctx.worktrees.preview(branch)).version)
  expect([read('a.txt', agent.cwd), read('a.txt'), fs.existsSync(`${cwd}/draft`)]).toEqual([
    `${LINES}eight\n`,
    LINES,
    false,
  ])
})

test('the command in a report works in a project that is part of a repository', async () => {
  const { ctx, cwd, read } = await worktreeRig({ 'shop/a.txt': 'a\n', 'shop/draft': 'b\n' }, script)
  const parent = await ctx.agents.create({ cwd: `${cwd}/shop` })
  const { text } = await callTool(ctx, parent, 'subagent', { prompt: 'Edit', worktree: true })
  await callTool(ctx, parent, 'bash', { command: /`([^`]+git apply)`/.exec(text)![1] })
  expect(read('shop/a.txt')).toBe('a\nb\n')
})
