import { lstatSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { ask, testHarness } from '#testing/harness'

const FILE = `# My settings
model: deepseek/deepseek-v4-pro # the big one
providers:
  # at the office
  office: { url: 'http://127.0.0.1:1/v1' }

# 结束
`

const withSettings = (content: string | Uint8Array) => testHarness({ homeFiles: { 'settings.yaml': content } })

test.each([
  ['clean', FILE],
  ['BOM and CRLF', `\uFEFF${FILE.replaceAll('\n', '\r\n')}`],
])('a %s file is read, and a change leaves the rest of it alone', async (_, content) => {
  const { ctx } = await withSettings(content)
  expect(ctx.llm.defaultModel().id).toBe('deepseek-v4-pro')
  ctx.settings.set([['model'], 'office/m'])
  expect(readFileSync(ctx.settings.file, 'utf8')).toBe(content.replace('deepseek/deepseek-v4-pro', 'office/m'))
})

test.each(['', '# Only a comment\n', 'providers:\n'])('%j takes a nested value', async (content) => {
  const { ctx } = await withSettings(content)
  ctx.settings.set([['providers', 'mine', 'url'], 'http://127.0.0.1:1'])
  expect(ctx.llm.provider('mine').id).toBe('mine')
  expect(readFileSync(ctx.settings.file, 'utf8')).toContain(content.trim())
})

test('an edit applies at once; after a typo the last good values hold, and the file is not written', async () => {
  const { ctx } = await withSettings('idleSeconds: 10')
  expect(ctx.modelAccess.idleSeconds()).toBe(10)
  writeFileSync(ctx.settings.file, 'idleSeconds: 200')
  expect(ctx.modelAccess.idleSeconds()).toBe(200)
  writeFileSync(ctx.settings.file, 'idleSecond: 3000')
  expect([ctx.modelAccess.idleSeconds(), ctx.settings.problem()]).toEqual([
    200,
    expect.stringContaining('"idleSecond"'),
  ])
  expect(() => ctx.settings.set([['idleSeconds'], 1])).toThrow('idleSecond')
  expect(readFileSync(ctx.settings.file, 'utf8')).toBe('idleSecond: 3000')
})

test.each([
  ['providers:\n\tmine: sk-secret', 'line 2'],
  ['model: a/b\nmodel: a/c', 'unique'],
  ['model: flash', 'provider/id'],
  ['providers: { mine: { apiKey: sk-secret } }', 'apiKey'],
  ['providers: { mine: { url: "http://me:sk-secret@127.0.0.1" } }', 'no password'],
  ['providers: { mine: { keyVariable: sk-secret } }', 'name of a variable'],
  [Buffer.from('\uFEFFmodel: a/b', 'utf16le'), 'UTF-8'],
])('with %j at the start no default stands in, and the error says why', async (content, cause) => {
  const { ctx, newAgent } = await withSettings(content)
  await expect(newAgent()).rejects.toMatchObject({ code: 'BAD_SETTINGS', message: expect.stringContaining(cause) })
  expect(ctx.settings.problem()).toContain('settings.yaml')
  expect(ctx.settings.problem()).not.toContain('sk-secret')
})

test('an effort applies to the built-in default model too, and one that it lacks is an error', async () => {
  const { newAgent } = await withSettings('effort: hihg')
  expect((await ask(await newAgent()))?.error?.message).toContain('no effort "hihg"')
})

test('a link to the file stays a link', async () => {
  const { ctx, scratch } = await testHarness()
  const real = path.join(scratch.root, 'dotfile.yaml')
  writeFileSync(real, '')
  symlinkSync(real, ctx.settings.file)
  ctx.settings.set([['idleSeconds'], 7])
  expect([lstatSync(ctx.settings.file).isSymbolicLink(), readFileSync(real, 'utf8')]).toEqual([
    true,
    'idleSeconds: 7\n',
  ])
})
