import { existsSync } from 'node:fs'
import path from 'node:path'
import { spawn } from 'node-pty'
import { expect, onTestFinished, test, vi } from 'vitest'
import { cliWorld, never } from '#testing/cli'
import { startBridle } from '#testing/launch'
import { BRIDLE_BIN } from '#testing/programs'
import { call } from '#testing/scripted-model'

const touch = (name: string) => call('bash', { command: `touch ${name}` })

test('at a terminal it streams, asks, takes a paste whole, and is interrupted by Ctrl-C', async () => {
  const typedAhead = Promise.withResolvers<void>()
  const { env, cwd, model } = await cliWorld([
    { text: 'First \x1b]0;title\x07words', hold: typedAhead.promise, ...touch('refused') },
    touch('allowed'),
    call('ask', { questions: [{ question: 'Colour?', options: ['Red', 'Blue'] }] }),
    { text: 'Slow reply', hold: never },
    touch('withdrawn'),
    { text: 'Back' },
  ])
  const pty = spawn(process.execPath, [BRIDLE_BIN, 'chat', '--permissions', 'careful'], { env, cwd })
  const exited = new Promise((resolve) => pty.onExit(({ exitCode }) => resolve(exitCode)))
  onTestFinished(() => pty.kill())
  let [output, read] = ['', 0]
  pty.onData((text) => (output += text))
  async function see(text: string) {
    await vi.waitFor(() => expect(output.slice(read)).toContain(text), 30_000)
    read = output.indexOf(text, read) + text.length
  }
  /** An answer that comes too soon is put aside, and the prompt shown again. */
  async function answer(text: string) {
    const requests = model.requests.length
    await see('? ')
    for (let isTaken = false; !isTaken;) {
      read = output.length
      pty.write(`${text}\r`)
      await vi.waitUntil(
        () => (isTaken = model.requests.length > requests) || /\n.*\? /.test(output.slice(read)),
        30_000,
      )
      isTaken ||= model.requests.length > requests
    }
  }

  await see('›')
  pty.write('\x1b[200~one\rtwo\x1b[201~\r')
  await see('words')
  pty.write('y')
  await see('y')
  typedAhead.resolve()
  await see('Allow once')
  await answer('not that')
  await see('Allow once')
  await answer('y')
  await see('2. Blue')
  await answer('2')
  await see('Slow reply')
  pty.write('\x03')
  await see('Stopped.')
  await see('›')
  pty.write('\x03Next\r')
  await see('Allow once')
  pty.write('\x03')
  await see('Stopped.')
  pty.write('Last\r')
  await see('Back')
  await see('›')
  pty.write('\x04')
  expect(await exited).toBe(0)

  expect(output).not.toContain('\x1b]0;title')
  expect(['refused', 'allowed', 'withdrawn'].map((name) => existsSync(path.join(cwd, name)))).toEqual([
    false,
    true,
    false,
  ])
  for (const text of ['"one\\ntwo"', 'not that', 'A: Blue', '"Next"'])
    expect(model.requests.at(-1)!.raw).toContain(text)
})

test('from a pipe each line is a turn, and none can approve', async () => {
  const { env, cwd } = await cliWorld([touch('made'), { text: 'One' }, { text: 'Two' }])
  const { child, done } = startBridle(['chat', '--permissions', 'careful'], env, cwd)
  child.stdin.end('Go\r\n\ny\n')
  expect(await done).toMatchObject({ code: 0, stdout: expect.stringMatching(/One\nTwo\n$/) })
  expect(existsSync(path.join(cwd, 'made'))).toBe(false)
})
