import { existsSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { testScratch } from '#testing/harness'
import { startBridle } from '#testing/launch'
import { scratchEnv, writeFiles } from '#testing/scratch'
import { startScriptedModel, type ScriptedReply } from '#testing/scripted-model'
import { testServer } from '#testing/strict/server'

/** The model makes the calls, and then answers with their results. */
async function cli(calls: ScriptedReply['calls']) {
  const scratch = testScratch()
  const model = await startScriptedModel(({ messages }) => {
    if (messages.at(-1)!.role !== 'tool') return { calls }
    return { text: JSON.stringify(messages.slice(-calls!.length).map(({ content }) => content)) }
  })
  onTestFinished(() => model.close())
  return { scratch, bridle: (...args: string[]) => startBridle(args, scratchEnv(scratch, model.url), scratch.cwd).done }
}

const online = (command: string) => ({
  tool: 'bash',
  args: { command, request: { network: true, reason: 'To test.' } },
})
const unasked = expect.stringContaining('no one was asked')

test('flags grant in advance, for that run alone', async () => {
  const write = { tool: 'write', args: { path: '../out.txt', content: 'x' } }
  const { bridle, scratch } = await cli([online('echo a'), online('echo a && printf b'), write])
  const run = async (...args: string[]) => JSON.parse((await bridle('run', ...args, 'Go')).stdout)
  expect(await run('--allow-command', 'echo', '--allow-write', '../out.txt')).toEqual([
    'a',
    unasked,
    expect.stringContaining('Created'),
  ])
  expect(existsSync(path.join(scratch.root, 'out.txt'))).toBe(true)
  expect(await run('--resume', 'last')).toEqual([unasked, unasked, expect.stringContaining('outside the workspace')])
  expect(await run('--permissions', 'careful', '--allow-network', '--allow-tool', 'bash')).toEqual([
    'a',
    'a\nb',
    unasked,
  ])
  expect((await bridle('run', '--allow-command', 'a && b', 'Go')).stderr).toContain('one plain command')
})

test('a project’s patch is left out, with a notice, until `bridle trust`', async () => {
  const { bridle, scratch } = await cli([{ tool: 'bash', args: { command: 'echo ran' } }])
  writeFiles(scratch.cwd, { '.bridle/patch.yml': '\uFEFF- { id: standard/bash, disabled: true }\r\n' })
  expect(await bridle('run', 'Go')).toMatchObject({
    stdout: '["ran"]\n',
    stderr: expect.stringContaining('not trusted'),
  })
  expect((await bridle('trust')).stdout).toContain('.bridle/patch.yml')
  expect(await bridle('run', 'Go')).toMatchObject({ stdout: expect.stringContaining('There is no tool'), stderr: '' })
})

test('--allow-host lets web_fetch read that origin alone', async () => {
  const serve = () => testServer((_, response) => response.setHeader('content-type', 'text/html').end('<h1>Hello</h1>'))
  const urls = [await serve(), await serve()]
  const { bridle } = await cli(urls.map((url) => ({ tool: 'web_fetch', args: { url } })))
  const { stdout } = await bridle('run', '--allow-host', urls[0]!, 'Go')
  expect(JSON.parse(stdout)).toEqual([expect.stringContaining('# Hello'), unasked])
  expect((await bridle('run', '--allow-host', '*.example.com', 'Go')).stderr).toContain('takes one host')
})
