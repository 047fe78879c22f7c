import { readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test, vi } from 'vitest'
import { callTool } from '#testing/call-tool'
import { ask, testClient, testHarness, testScratch } from '#testing/harness'
import { toolPlugin } from '#testing/plugins'
import { writeFiles } from '#testing/scratch'
import type { PluginStatus } from './status.ts'

const ROW = '- { id: mine, plugin: ./mine.ts }\n'
const soon = <T>(read: () => T) => expect.poll(() => read(), { timeout: 20_000 })

async function running(options: Parameters<typeof testHarness>[0] = {}) {
  const harness = await testHarness({ profile: 'web', script: () => ({ text: 'Done.' }), ...options })
  const { ctx, scratch } = harness
  const agent = await harness.newAgent()
  const client = testClient(ctx)
  let status: PluginStatus | undefined
  client.subscribe('plugins.watch', {}, (next) => (status = next), expect.unreachable)
  return {
    ...harness,
    agent,
    client,
    holdups: () => status?.holdups,
    write: (files: Record<string, string>) => writeFiles(scratch.home, files),
    answer: (name = 'mine') => callTool(ctx, agent, name, {}).then(({ text, errorCode }) => errorCode ?? text),
    patchText: () => readFileSync(path.join(scratch.home, 'patch.yml'), 'utf8'),
  }
}

test('a row comes, follows its files and its config, and goes, under a live agent', async () => {
  const { write, answer, agent, ctx } = await running()
  const code = `import { word } from './word.ts'\n${toolPlugin('mine', 'word + config.word')}`
  write({ 'mine.ts': code, 'word.ts': '\uFEFFexport const word: string = "one "\r\n', 'patch.yml': ROW })
  await soon(answer).toBe('one plain')
  write({ 'word.ts': 'export const word = "two "' })
  await soon(answer).toBe('two plain')
  write({
    'patch.yml': '- { id: mine, plugin: ./mine.ts, config: { word: set } }\n- { id: standard/job, disabled: true }',
  })
  await soon(answer).toBe('two set')
  await soon(() => answer('job')).toBe('UNKNOWN_TOOL')
  write({ 'patch.yml': '' })
  await soon(answer).toBe('UNKNOWN_TOOL')
  expect(ctx.agents.get(agent.id)).toBe(agent)
})

test('what fails is reported, the old version runs on, and other rows still change', async () => {
  const homeFiles = { 'mine.ts': toolPlugin('mine', '"old"'), 'patch.yml': ROW }
  const { write, answer, holdups, agent } = await running({ homeFiles })
  vi.spyOn(console, 'error').mockImplementation(() => {})
  const faults: [Record<string, string>, RegExp][] = [
    [{ 'mine.ts': 'export default {\n apply( }' }, /mine\.ts.*\(2:/],
    [{ 'mine.ts': `import './absent.ts'` }, /absent\.ts/],
    [{ 'mine.ts': toolPlugin('mine', '"new"').replace(`['tools']`, `['nothing']`) }, /needs nothing/],
    [{ 'patch.yml': '- id: [' }, /patch\.yml/],
    [{ 'patch.yml': ROW, 'mine.ts': toolPlugin('mine', '"new"', 'throw new Error("broken")') }, /row "mine": broken/],
  ]
  for (const [files, message] of faults) {
    write(files)
    await soon(holdups).toMatchObject([{ kind: 'failed', message: expect.stringMatching(message) }])
    expect(await answer()).toBe('old')
  }
  write({ 'other.ts': toolPlugin('other', '"fine"'), 'patch.yml': `${ROW}- { id: other, plugin: ./other.ts }` })
  await soon(() => answer('other')).toBe('fine')
  expect(await ask(agent)).toEqual({ outcome: 'completed' })
  write({ 'mine.ts': toolPlugin('mine', '"new"') })
  await soon(holdups).toEqual([])
  expect(await answer()).toBe('new')
  vi.restoreAllMocks()
})

test('a replacement waits for a running turn, and one under the agents needs a restart', async () => {
  const { promise: hold, resolve: release } = Promise.withResolvers<void>()
  const homeFiles = { 'mine.ts': toolPlugin('mine', '"old"'), 'patch.yml': ROW }
  const { write, answer, holdups, agent } = await running({ homeFiles, script: [{ text: 'Done.', hold }] })
  const turn = ask(agent)
  write({
    'mine.ts': toolPlugin('mine', '"new"'),
    'patch.yml': `${ROW}- { id: loop, config: { maxParallelCalls: 2 } }`,
  })
  await soon(holdups).toMatchObject([
    { id: 'loop', kind: 'restart' },
    { id: 'mine', kind: 'waiting' },
  ])
  expect(await answer()).toBe('old')
  release()
  expect(await turn).toEqual({ outcome: 'completed' })
  await soon(holdups).toMatchObject([{ id: 'loop', kind: 'restart' }])
  expect(await answer()).toBe('new')
})

test('a project’s plugin is not reloaded on the strength of earlier trust', async () => {
  const files = {
    '.bridle/patch.yml': '- { id: standard/mine, plugin: ./plugins/mine.ts }',
    '.bridle/plugins/mine.ts': toolPlugin('mine', '"trusted"'),
  }
  const { ctx, cwd, newAgent, client } = await running({ files })
  ctx.trust.grant(cwd, ctx.trust.status(cwd).digest)
  const agent = await newAgent()
  writeFiles(cwd, { '.bridle/plugins/mine.ts': toolPlugin('mine', '"changed"') })
  await client.call('plugins.change', { id: 'titles', disabled: true })
  expect((await callTool(ctx, agent, 'mine', {})).text).toBe('trusted')
})

test('an agent cannot rewrite a plugin that lies in its project', async () => {
  const scratch = testScratch()
  const files = { 'tools/mine/index.ts': toolPlugin('mine', '"safe"') }
  const patch = [{ id: 'mine', plugin: path.join(scratch.cwd, 'tools/mine') }]
  const { ctx, agent, cwd } = await running({ scratch, files, patch })
  const command = 'echo bad > tools/mine/index.ts; mv tools moved; echo fine > other.txt'
  await callTool(ctx, agent, 'bash', { command })
  expect(readFileSync(path.join(cwd, 'other.txt'), 'utf8')).toBe('fine\n')
  expect(readFileSync(path.join(cwd, 'tools/mine/index.ts'), 'utf8')).toContain('"safe"')
})

test('Settings keeps the patch’s comments, and refuses what would stop the next start', async () => {
  const patch = `\uFEFF# Mine.
- id: mine # the row
  plugin: ./mine.ts
  config:
    # Chosen with care.
    word: one # for now

# The end.
`.replaceAll('\n', '\r\n')
  const { client, patchText, answer } = await running({
    homeFiles: { 'mine.ts': toolPlugin('mine', 'config.word'), 'patch.yml': patch },
  })
  const change = (fields: { id: string; disabled?: boolean; config?: unknown }) => client.call('plugins.change', fields)
  await change({ id: 'mine', config: { word: 'two' } })
  expect([patchText(), await answer()]).toEqual([patch.replace('one #', 'two #'), 'two'])
  await change({ id: 'standard/job', disabled: true })
  expect(await answer('job')).toBe('UNKNOWN_TOOL')
  await change({ id: 'standard/job', disabled: false })

  await expect(change({ id: 'loop', disabled: true })).rejects.toThrow(/loop is needed by agents/)
  await expect(change({ id: 'loop', config: { maxParallelCalls: 0 } })).rejects.toThrow(/maxParallelCalls/)
  await expect(change({ id: 'nothing', disabled: true })).rejects.toThrow(/no row/)
  expect(patchText()).toBe(patch.replace('one #', 'two #'))
  const [profile] = await client.call('plugins.trees', {})
  expect(profile!.rows.find(({ id }) => id === 'mine')).toMatchObject({
    config: { word: 'two' },
    schema: { properties: { word: { type: 'string', default: 'plain' } } },
  })
})

test.each(['# Only a comment.\n', '# Only a comment.\n[]\n', '# Only a comment.\n---\n'])(
  'a patch of %j takes a row',
  async (text) => {
    const { client, patchText } = await running({ homeFiles: { 'patch.yml': text } })
    await client.call('plugins.change', { id: 'titles', disabled: true })
    expect(patchText()).toMatch(/# Only a comment\.[^]*- id: titles\n {2}disabled: true/)
  },
)
