import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { testScratch } from '#testing/harness'
import { startBridle } from '#testing/launch'
import { scratchEnv } from '#testing/scratch'
import { call, startScriptedModel, type Script } from '#testing/scripted-model'

async function cli(script: Script) {
  const scratch = testScratch()
  const model = await startScriptedModel(script)
  onTestFinished(() => model.close())
  const start = (...args: string[]) => startBridle(args, scratchEnv(scratch, model.url), scratch.cwd)
  return { cwd: scratch.cwd, model, start, bridle: (...args: string[]) => start(...args).done }
}

test('run prints the final answer alone, and --resume goes on from it', async () => {
  const { bridle, model, cwd } = await cli([
    { text: 'Writing.', ...call('write', { path: 'a.txt', content: 'A' }) },
    { text: '100%s done' },
    { text: 'Again' },
  ])
  expect(await bridle('run', 'Write it')).toEqual({ code: 0, stdout: '100%s done\n', stderr: '' })
  expect(readFileSync(path.join(cwd, 'a.txt'), 'utf8')).toBe('A')

  const { stdout } = await bridle('run', '--json', '--resume', 'last', '--model', 'deepseek/deepseek-v4-pro', 'More')
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(events.findLast(({ type }) => type === 'turn/end').data).toEqual({ outcome: 'completed' })
  expect(model.requests[2]).toMatchObject({ model: 'deepseek-v4-pro', raw: expect.stringContaining('100%s done') })
  expect((await bridle('sessions', 'list')).stdout).toMatch(new RegExp(`^${events[0].session} .* completed `))
})

test('outside a terminal, run says why it waits to try again', async () => {
  const { bridle } = await cli([{ status: 503, body: { error: { message: 'Overloaded' } } }, { text: 'Done.' }])
  const stderr = expect.stringMatching(/^bridle: .*Overloaded.* Trying again in \d s…\n$/)
  expect(await bridle('run', 'Go')).toEqual({ code: 0, stdout: 'Done.\n', stderr })
})

test('a turn that fails exits 1 and a wrong option 2, with nothing on standard output', async () => {
  const { bridle } = await cli([{ status: 400, body: { error: { message: 'No good' } } }])
  expect(await bridle('run', 'Go')).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining('No good') })
  expect(await bridle('run', '--modle', 'x', 'Go')).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining('--modle'),
  })
})

test.skipIf(process.platform === 'win32')('Ctrl-C stops the turn and exits 130', async () => {
  const { start, bridle, model } = await cli([{ hold: new Promise(() => {}) }])
  const { child, done } = start('run', 'Go')
  await vi.waitFor(() => expect(model.requests).toHaveLength(1), 20_000)
  child.kill('SIGINT')
  expect((await done).code).toBe(130)
  expect((await bridle('sessions', 'list')).stdout).toContain(' cancelled ')
})

test('a running session is locked; after kill -9 it resumes, and its open call is not rerun', async () => {
  const { start, bridle, model, cwd } = await cli([
    call('bash', { command: 'echo ran >> runs.txt; sleep 100' }),
    { text: 'Back' },
  ])
  const { child, done } = start('run', 'Go')
  await vi.waitFor(() => expect(existsSync(path.join(cwd, 'runs.txt'))).toBe(true), 20_000)
  expect(await bridle('run', '--resume', 'last', 'Me too')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('SESSION_BUSY'),
  })
  child.kill('SIGKILL')
  await done
  expect(await bridle('run', '--resume', 'last', 'Go on')).toMatchObject({ code: 0, stdout: 'Back\n' })
  expect(model.requests[1]!.messages.find(({ role }) => role === 'tool')!.content).toContain('outcome is unknown')
  expect(readFileSync(path.join(cwd, 'runs.txt'), 'utf8').match(/ran/g)).toHaveLength(1)
})
