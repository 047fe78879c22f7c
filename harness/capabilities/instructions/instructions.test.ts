import { rmSync, symlinkSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import type { Agent } from '#core/agent/agent'
import { textOf } from '#core/llm/messages'
import { ask, testHarness } from '#testing/harness'
import { writeFiles } from '#testing/scratch'
import { call } from '#testing/scripted-model'

const sent = ({ session }: Agent) =>
  session.history.flatMap((message) =>
    message.role === 'user' && message.source === 'instructions' ? textOf(message.content).split('\n\n').at(-1) : [],
  )

test('home, repository, project, then a nested folder when it is first touched', async () => {
  const { ctx, cwd, scratch } = await testHarness({
    homeFiles: { 'AGENTS.md': 'home' },
    files: {
      '.git/HEAD': '',
      'AGENTS.md': '\uFEFFroot\r\nrules\r\n',
      'CLAUDE.md': 'shadowed',
      'app/AGENTS.md': '\n',
      'app/CLAUDE.md': Buffer.from('\uFEFF应用', 'utf16le'),
      'app/src/agents.md': 'nested',
      'app/src/deep/a': '',
      'app/other/AGENTS.md': 'untouched',
      'app/node_modules/x/AGENTS.md': 'a stranger’s',
    },
    script: [
      call('read', { path: 'src/deep/a' }),
      call('read', { path: 'src/deep/a' }),
      call('glob', { pattern: '*', path: 'node_modules/x' }),
      { text: 'Done.' },
    ],
  })
  writeFiles(scratch.root, { 'AGENTS.md': 'above the repository' })
  const agent = await ctx.agents.create({ cwd: path.join(cwd, 'app') })
  await ask(agent)
  expect(sent(agent)).toEqual(['home', 'root\nrules', '应用', 'nested'])
})

test('a change or a removal is told at the next turn, and nothing is told twice', async () => {
  const { newAgent, cwd } = await testHarness({ files: { 'AGENTS.md': 'one' }, script: () => ({ text: 'Done.' }) })
  const agent = await newAgent()
  await ask(agent)
  await ask(agent)
  writeFiles(cwd, { 'AGENTS.md': 'two' })
  await ask(agent)
  rmSync(path.join(cwd, 'AGENTS.md'))
  await ask(agent)
  expect(sent(agent)).toEqual(['one', 'two', expect.stringContaining('no longer apply')])
})

test('a link to a hidden file is not followed', async () => {
  const { newAgent, cwd, scratch, model } = await testHarness({
    homeFiles: { key: 'SECRET' },
    script: [{ text: 'Done.' }],
  })
  symlinkSync(path.join(scratch.home, 'key'), path.join(cwd, 'AGENTS.md'))
  await ask(await newAgent())
  expect(model.requests[0]!.raw).not.toContain('SECRET')
})
