import path from 'node:path'
import { expect, test } from 'vitest'
import { callTool } from '#testing/call-tool'
import { testHarness, testScratch } from '#testing/harness'
import { gitIn, makeRepository } from '#testing/repository'

test("rewriting HEAD in the person's linked worktree opens no other branch, not even after a restart", async () => {
  const scratch = testScratch()
  makeRepository(scratch.cwd, { a: 'a' })
  const cwd = path.join(scratch.root, 'linked')
  gitIn(scratch.cwd, 'worktree', 'add', '-b', 'mine/work', cwd)
  const commit = 'git commit --allow-empty -m More'
  for (const commands of [[commit, 'git symbolic-ref HEAD refs/heads/main', commit], [commit]]) {
    const { ctx, dispose } = await testHarness({ scratch })
    const agent = await ctx.agents.create({ cwd })
    for (const command of commands) await callTool(ctx, agent, 'bash', { command })
    await dispose()
  }
  expect(gitIn(cwd, 'symbolic-ref', 'HEAD')).toBe('refs/heads/main\n')
  expect(gitIn(cwd, 'log', '--format=%s', 'mine/work')).toBe('More\nFirst\n')
  expect(gitIn(cwd, 'log', '--format=%s', 'main')).toBe('First\n')
})
