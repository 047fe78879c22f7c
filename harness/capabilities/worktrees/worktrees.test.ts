import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { callTool } from '#testing/call-tool'
import { ask, eventsOf, testHarness, toolResults } from '#testing/harness'
import { gitIn, makeRepository } from '#testing/repository'
import { writeFiles } from '#testing/scratch'
import { call } from '#testing/scripted-model'
import { LINES, worktreeRig } from '#testing/worktrees'

test('an agent commits on its own branch, and can change no other, nor the project', async () => {
  const commit = call('bash', { command: 'echo x > new && git add -A && git commit -qm Mine' })
  const { inWorktree, git, cwd, read } = await worktreeRig({}, [commit, { text: 'Done' }])
  const [one, other] = await Promise.all([inWorktree(), inWorktree()])
  expect(one.branch).toMatch(/^bridle\/fix-the-vat-[\da-f]{6}\/work$/)
  git('gc', '-q')
  await ask(one.agent)
  expect(toolResults(one.agent)).toMatchObject([{ errorCode: undefined }])
  expect(git('log', '--format=%s', one.branch)).toBe('Mine\nFirst\n')
  expect((await one.bash('git revert --no-edit HEAD')).text).not.toContain('"request"')
  const refs = git('for-each-ref')
  for (const command of [
    `echo x > ${cwd}/a.txt`,
    `cat ${other.agent.cwd}/a.txt`,
    `git update-ref refs/heads/${other.branch} HEAD`,
    'git branch another',
    `git symbolic-ref HEAD refs/heads/main; git update-ref refs/heads/main ${one.branch}`,
    // The next command has a new sandbox, made while HEAD names the person's branch.
    `git update-ref refs/heads/main ${one.branch}`,
  ]) {
    expect((await one.bash(command)).errorCode, command).toBeDefined()
  }
  expect([git('for-each-ref'), read('a.txt')]).toEqual([refs, LINES])
})

test('its session belongs to the project: in lists, in search, and for what is hidden', async () => {
  const { inWorktree, ctx, cwd } = await worktreeRig({ 'key.txt': 'secret\n' }, [{ text: 'Done' }])
  writeFiles(cwd, { '.bridle/sandbox.yml': 'hidden: [key.txt]' })
  const { agent } = await inWorktree()
  await ask(agent, 'Find the quokka')
  expect(ctx.store.list({ cwd })).toMatchObject([{ id: agent.id }])
  expect(await ctx.search.find({ text: 'quokka', cwd, limit: 5 })).toHaveLength(1)
  for (const folder of [cwd, agent.cwd]) {
    expect(await callTool(ctx, agent, 'read', { path: path.join(folder, 'key.txt') })).toMatchObject({
      errorCode: 'SANDBOX_DENIED',
    })
  }
})

test('a project inside a repository gets the same folder of the worktree', async () => {
  const { inWorktree, cwd, read } = await worktreeRig({ 'apps/shop/b.txt': 'b\n' })
  const { bash, bringBack } = await inWorktree(path.join(cwd, 'apps/shop'))
  expect(await bash('cat ../../a.txt > b.txt && git commit -qam Shop')).toMatchObject({ errorCode: undefined })
  expect((await bash('echo x > ../../a.txt')).errorCode).toBeDefined()
  await bringBack()
  expect(read('apps/shop/b.txt')).toBe(LINES)
})

test('with no repository, no commit or no agent, nothing is left behind', async () => {
  const { ctx, cwd } = await testHarness()
  const create = (preset?: string) =>
    ctx.worktrees.create({ project: cwd, title: '修复' }, (worktree) => ctx.agents.create({ cwd, preset, worktree }))
  await expect(create()).rejects.toMatchObject({ code: 'NO_REPOSITORY' })
  gitIn(cwd, 'init', '-b', 'main')
  await expect(create()).rejects.toMatchObject({ code: 'NO_COMMIT' })
  makeRepository(cwd, { a: 'a' })
  await expect(create('missing')).rejects.toThrow('missing')
  expect([ctx.worktrees.list(cwd), ctx.store.list(), gitIn(cwd, 'for-each-ref', '--format=%(refname)')]).toEqual([
    [],
    [],
    'refs/heads/main\n',
  ])
})

test.each([
  ['an edit', 'echo x >> a.txt'],
  ['a new file', 'echo x > new'],
  ['a commit that was taken back', 'echo x > new && git add new && git commit -qm X && git revert --no-edit HEAD'],
  ['a commit on no branch', 'git checkout -q --detach && git commit -qm X --allow-empty'],
  ['a repository', 'git init -q inner && echo x > inner/x'],
])('a worktree that holds %s outlives its session, and goes only on a yes to what it holds', async (_, command) => {
  const { inWorktree, ctx, cwd, git } = await worktreeRig()
  const { agent, bash, branch, preview } = await inWorktree()
  const empty = await preview()
  expect((await bash(command)).errorCode).toBeUndefined()
  await ctx.agents.delete(agent.id)
  expect(ctx.worktrees.list(cwd)).toMatchObject([{ branch }])
  for (const discard of [undefined, empty.version])
    await expect(ctx.worktrees.remove(branch, discard)).rejects.toMatchObject({ code: 'HOLDS_WORK' })
  await ctx.worktrees.remove(branch, (await preview()).version)
  expect([fs.readdirSync(path.dirname(agent.cwd)), git('for-each-ref', '--format=%(refname)')]).toEqual([
    [],
    'refs/heads/main\n',
  ])
  expect(git('worktree', 'list')).not.toContain('fix-the-vat')
})

test('an untouched worktree goes with the last session that uses it', async () => {
  const { inWorktree, ctx } = await worktreeRig()
  const { agent } = await inWorktree()
  const fork = ctx.sessions.fork(agent.id)
  fork.close()
  await ctx.agents.delete(agent.id)
  expect(fs.existsSync((await ctx.agents.resume(fork.id)).cwd)).toBe(true)
  await ctx.agents.delete(fork.id)
  expect(fs.existsSync(agent.cwd)).toBe(false)
})

test('a session goes on after its worktree is gone, with its commits if the branch is left', async () => {
  const { inWorktree, ctx, model, read, git } = await worktreeRig({}, () => ({ text: 'Done' }))
  const { agent, bash, branch, preview } = await inWorktree()
  await bash('echo x > new && git add new && git commit -qm X')
  fs.rmSync(agent.cwd, { recursive: true })
  expect(await preview()).toMatchObject({ files: [{ path: 'new' }], commits: 1 })
  expect(await ask(agent)).toEqual({ outcome: 'completed' })
  expect(read('new', agent.cwd)).toBe('x\n')

  git('merge', branch)
  await ctx.worktrees.remove(branch)
  expect(await ask(await ctx.agents.resume(agent.id))).toEqual({ outcome: 'completed' })
  expect(model.requests.at(-1)!.raw).toContain('has been made again')
  expect(await preview()).toMatchObject({ files: [], commits: 0 })
})

test('the set-up command runs once, in the sandbox, before the first request, and must ask for the network', async () => {
  const { inWorktree, ctx, cwd, model, read } = await worktreeRig({}, () => ({ text: 'Done' }))
  ctx.worktrees.setSetup(cwd, { command: `echo ran >> ignored.txt; echo x > ${cwd}/a.txt`, network: false })
  const { agent } = await inWorktree()
  await ask(agent)
  await ask(agent)
  expect([read('ignored.txt', agent.cwd), read('a.txt')]).toEqual(['ran\n', LINES])
  expect(model.requests[0]!.raw).toContain('set-up failed')

  ctx.worktrees.setSetup(cwd, { command: 'true', network: true })
  ctx.person.attend(ctx)
  ctx.on('person/requests', () =>
    ctx.person.pending().forEach(({ id }) => queueMicrotask(() => ctx.person.answer(id, { allow: 'project' }))),
  )
  // The answer is kept for the project, so the next worktree does not ask.
  for (const by of ['person', 'rule']) {
    const { agent: online } = await inWorktree()
    await ask(online)
    expect(eventsOf(online, 'approval/decided')).toMatchObject([{ by, allowed: true, needs: [{ kind: 'network' }] }])
  }
})
