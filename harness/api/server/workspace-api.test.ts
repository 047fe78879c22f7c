import { mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { testClient, testHarness } from '#testing/harness'

async function setUp() {
  const { ctx, cwd: outer } = await testHarness({ profile: 'web' })
  const cwd = path.join(outer, 'project')
  mkdirSync(cwd)
  return { ctx, outer, cwd, call: testClient(ctx).call }
}

test('history puts a session’s own messages first, and goes with the session', async () => {
  const { call, cwd } = await setUp()
  const [a, b] = [(await call('sessions.create', { cwd })).id, (await call('sessions.create', { cwd })).id]
  for (const [id, text] of [
    [a, 'one'],
    [b, 'two'],
    [b, 'one'],
    [b, ' '],
    [b, 'three'],
  ])
    await call('prompts.add', { id, text })
  expect(await call('prompts.list', {})).toEqual(['three', 'one', 'two'])
  expect(await call('prompts.list', { id: a })).toEqual(['one', 'three', 'two'])
  await call('sessions.delete', { id: b })
  expect(await call('prompts.list', {})).toEqual(['one'])
})

test('the viewer reads UTF-16, and nothing outside the project or too large', async () => {
  const { call, cwd, outer } = await setUp()
  writeFileSync(path.join(cwd, 'wide.txt'), '\ufeff你好', 'utf16le')
  writeFileSync(path.join(cwd, 'large.txt'), 'x'.repeat(6e6))
  writeFileSync(path.join(outer, 'other.txt'), 'no')
  symlinkSync(outer, path.join(cwd, 'up'), 'junction')
  const read = (file: string) => call('files.read', { cwd, path: file })
  expect([await read('wide.txt'), await read('large.txt')]).toEqual([
    { text: '你好' },
    { note: 'This file is over 5 MB.' },
  ])
  for (const file of ['../other.txt', 'up/other.txt'])
    await expect(read(file)).rejects.toMatchObject({ code: 'OUTSIDE_PROJECT' })
})

test('a project moves only once its folder has gone, and whole or not at all', async () => {
  const { ctx, call, cwd, outer } = await setUp()
  const to = path.join(outer, 'moved')
  const ids = [(await call('sessions.create', { cwd })).id, (await call('sessions.create', { cwd })).id]
  await expect(call('projects.relocate', { path: cwd, to: outer })).rejects.toMatchObject({ code: 'NOT_MOVED' })
  renameSync(cwd, to)
  await call('agents.close', { id: ids[0] })
  const held = ctx.sessions.open(ids[0])
  await expect(call('projects.relocate', { path: cwd, to })).rejects.toMatchObject({ code: 'SESSION_BUSY' })
  expect(await call('sessions.list', { cwd })).toHaveLength(2)
  held.close()
  await call('projects.relocate', { path: cwd, to })
  expect(await call('sessions.list', { cwd: to })).toHaveLength(2)
  expect((await ctx.agents.resume(ids[0])).cwd).toBe(to)
})
