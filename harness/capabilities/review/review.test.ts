import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { callTool } from '#testing/call-tool'
import { git, initRepository } from '#testing/changes'
import { testHarness } from '#testing/harness'
import { writeFiles } from '#testing/scratch'

test('a commit takes the chosen files alone, from a folder inside the repository', async () => {
  const { ctx, cwd } = await testHarness({ files: { 'app/a': '1', 'app/gone': '1', staged: '1' } })
  const agent = await ctx.agents.create({ cwd: path.join(cwd, 'app') })
  expect(await ctx.review.status(agent)).toBeUndefined()
  initRepository(cwd)
  writeFiles(cwd, { 'app/a': '2', 'app/*': 'star', 'app/other': 'x', staged: '2' })
  fs.rmSync(path.join(cwd, 'app/gone'))
  git(cwd, 'add', 'staged')
  expect(await ctx.review.status(agent)).toEqual({ branch: 'main', paths: ['a', 'gone', '*', 'other'] })
  await ctx.review.commit(agent, '--amend $(x)', ['a', 'gone', '*'])
  expect(git(cwd, 'show', '--format=%s', '--name-status')).toBe('--amend $(x)\n\nA\tapp/*\nM\tapp/a\nD\tapp/gone')
  expect(git(cwd, 'status', '--porcelain')).toBe('M  staged\n?? app/other')
})

test('hooks stay in the sandbox until the project is trusted, and a refused commit leaves the index', async () => {
  const { ctx, cwd, newAgent, scratch } = await testHarness()
  initRepository(cwd)
  const mark = path.join(scratch.home, 'mark')
  fs.writeFileSync(path.join(cwd, '.git/hooks/pre-commit'), `#!/bin/sh\necho checking; touch ${mark}`, { mode: 0o755 })
  writeFiles(cwd, { new: 'n' })
  const agent = await newAgent()
  ctx.sandbox.setMode(agent, 'read-only')
  await expect(ctx.review.commit(agent, 'Add', ['new'])).rejects.toThrow('checking')
  expect([fs.existsSync(mark), git(cwd, 'status', '--porcelain')]).toEqual([false, '?? new'])
  ctx.trust.grantForNow(cwd)
  await ctx.review.commit(agent, 'Add', ['new'])
  expect([fs.existsSync(mark), git(cwd, 'status', '--porcelain')]).toEqual([true, ''])
})

test("in a worktree, the commit goes to the agent's own branch", async () => {
  const { ctx, cwd, scratch } = await testHarness()
  initRepository(cwd)
  const [root, branch] = [path.join(scratch.root, 'tree'), 'bridle/one/work']
  git(cwd, 'worktree', 'add', '-qb', branch, root)
  writeFiles(root, { new: 'n' })
  await ctx.review.commit(await ctx.agents.create({ cwd, worktree: { root, cwd: root, branch } }), 'Add', ['new'])
  expect([branch, 'main'].map((name) => git(cwd, 'log', '-1', '--format=%s', name))).toEqual(['Add', 'Start'])
})

test('looking at the changes runs nothing that an agent set up, even in a trusted project', async () => {
  const { ctx, cwd, newAgent, scratch } = await testHarness({ files: { a: '1' } })
  const [agent, mark] = [await newAgent(), path.join(scratch.root, 'escaped')]
  ctx.trust.grantForNow(cwd)
  const settings = ['bare false', 'worktree .', `fsmonitor 'touch ${mark}; false'`]
  const command = ['git init -q --bare .', ...settings.map((each) => `git config -f config core.${each}`)].join(' && ')
  expect((await callTool(ctx, agent, 'bash', { command })).errorCode).toBeUndefined()
  await expect(ctx.review.status(agent)).rejects.toThrow('bare repository')
  expect(fs.existsSync(mark)).toBe(false)
})
