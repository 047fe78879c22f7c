import { execFile } from 'node:child_process'
import { chmodSync, existsSync } from 'node:fs'
import path from 'node:path'
import { promisify } from 'node:util'
import { describe, expect, test, vi } from 'vitest'
import { cliWorld, never } from '#testing/cli'
import { startBridle } from '#testing/launch'
import { BRIDLE_BIN, findOnPath, ROOT } from '#testing/programs'
import { writeFiles } from '#testing/scratch'
import { call } from '#testing/scripted-model'

const { Bridle }: typeof import('./typescript/index.ts') = await import(path.join(ROOT, 'dist/sdk/index.js'))
const online = (command: string) => call('bash', { command, request: { network: true, reason: 'Test' } })

test('TypeScript: a request is refused until the program attends', async () => {
  const { env, cwd } = await cliWorld([
    online('touch early'),
    { text: 'One' },
    online('touch late'),
    { text: 'Two' },
    { status: 400, body: { error: { message: 'No good' } } },
  ])
  await using bridle = new Bridle({ env })
  const { id } = await bridle.call('sessions.create', { cwd })
  const types: string[] = []
  await bridle.subscribe('sessions.watch', { id }, ({ events }) => types.push(...events.map(({ type }) => type)))
  expect(await bridle.run(id, 'Go')).toBe('One')
  await bridle.attend(() => ({ allow: 'once' }))
  expect(await bridle.run(id, 'Go')).toBe('Two')
  expect(['early', 'late'].map((name) => existsSync(path.join(cwd, name)))).toEqual([false, true])
  await expect(bridle.run(id, 'Go')).rejects.toThrow('No good')
  expect(await bridle.run(id, '/help')).toContain('/compact')
  expect(await bridle.run(id, '/rename Mine')).not.toBe('Two')
  await vi.waitFor(() => expect(types.filter((type) => type === 'turn/end')).toHaveLength(3), 30_000)
})

test('TypeScript: closing stops a running agent, and a missing program fails each call', async () => {
  const { env, cwd, model } = await cliWorld([{ hold: never }])
  const bridle = new Bridle({ env })
  const turn = bridle.run((await bridle.call('sessions.create', { cwd })).id, 'Go').catch(({ code }) => code)
  await vi.waitUntil(() => model.requests.length, 30_000)
  await bridle.close()
  expect(await turn).toBe('CANCELLED')
  expect((await startBridle(['sessions', 'list'], env, cwd).done).stdout).toContain(' cancelled ')
  await expect(bridle.call('host.info', {})).rejects.toMatchObject({ code: 'DISCONNECTED' })
  await expect(new Bridle({ command: [path.join(cwd, 'none')] }).call('host.info', {})).rejects.toThrow(
    'could not be started',
  )
})

describe.skipIf(process.platform === 'win32' || !findOnPath('python3'))('Python', () => {
  const SDK = path.join(ROOT, 'harness/sdk/python')
  /** `-S` leaves out every installed package. */
  function python({ env, cwd, scratch }: Awaited<ReturnType<typeof cliWorld>>, ...args: string[]) {
    writeFiles(scratch.user, {
      bridle: `#!/bin/sh\nexec ${process.execPath} ${BRIDLE_BIN} "$@"\n`,
      npm: '#!/bin/sh\ntouch installed\n',
    })
    for (const name of ['bridle', 'npm']) chmodSync(path.join(scratch.user, name), 0o755)
    const own = { PATH: `${scratch.user}:${env.PATH}`, PYTHONPATH: SDK, PYTHONUTF8: '1' }
    return promisify(execFile)('python3', ['-S', '-B', ...args], { cwd, env: { ...env, ...own } })
  }

  test('the example streams, approves and refuses', async () => {
    const world = await cliWorld([online('npm install'), online('touch refused'), { text: 'Fertig ✓' }])
    expect(await python(world, path.join(SDK, 'example.py'), 'Go')).toEqual({
      stdout: 'Fertig ✓\n',
      stderr: expect.stringContaining('bash npm install\n'),
    })
    expect(['installed', 'refused'].map((name) => existsSync(path.join(world.cwd, name)))).toEqual([true, false])
    expect(world.model.requests.at(-1)!.raw).toContain('Find another way.')
  })

  test('threads share it, and errors keep their codes', async () => {
    const program = `
from concurrent.futures import ThreadPoolExecutor
from bridle import Bridle, BridleError
def code(work):
    try: work()
    except BridleError as error: print(error.code)
with Bridle() as bridle, ThreadPoolExecutor() as pool:
    print(*pool.map(lambda word: bridle.run(bridle.call("sessions.create", {"cwd": "."})["id"], "say " + word), "abcd"))
    code(lambda: bridle.call("sessions.get", {"id": "nope"}))
code(lambda: bridle.call("host.info", {}))
code(lambda: Bridle(["false"]).call("host.info", {}))`
    const world = await cliWorld(({ raw }) => ({ text: /"say (\w)"/.exec(raw)![1] }))
    expect((await python(world, '-c', program)).stdout).toBe('a b c d\nNO_SESSION\nDISCONNECTED\nDISCONNECTED\n')
  })
})
