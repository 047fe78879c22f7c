import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { testClient, testHarness } from '#testing/harness'
import { callTool } from '#testing/call-tool'
import { Screen } from './providers/screen.ts'

const isRunning = (marker: string) => execFileSync('ps', ['-A', '-o', 'args']).toString().includes(`sleep ${marker}`)
const uniqueSeconds = () => `600.${String(Math.random()).slice(2, 10)}`

async function agentTerminal() {
  const harness = await testHarness()
  const agent = await harness.newAgent()
  const send = (input: object) => callTool(harness.ctx, agent, 'terminal', input)
  /** Types, then reads until the screen shows `expected`. */
  async function expectScreen(input: object, expected: RegExp) {
    let seen = (await send(input)).text
    await vi.waitUntil(async () => expected.test(seen) || void (seen += (await send({ id: 'job-1' })).text), 20_000)
    return seen
  }
  return { ...harness, agent, send, expectScreen }
}

describe.skipIf(process.platform === 'win32')('on a real pseudo-terminal', () => {
  test('an agent answers a prompt and gets the exit code', async () => {
    const { expectScreen, send } = await agentTerminal()
    await expectScreen({ command: '[ -t 0 ] && read -p "Name? " name; echo "Hi $name"; exit 4' }, /Name\?$/m)
    expect((await send({ id: 'job-1', input: 'Zoë\n', wait: 20 })).text).toMatch(
      /\(exit code 4\)\.\nName\? Zoë\nHi Zoë$/,
    )
    expect((await send({ id: 'job-1' })).errorCode).toBe('NO_TERMINAL')
  })

  test('its shell is confined, INT reaches the foreground, and KILL leaves nothing', async () => {
    const { expectScreen, send, scratch, ctx } = await agentTerminal()
    const [foreground, detached] = [uniqueSeconds(), uniqueSeconds()]
    await expectScreen({ input: 'touch inside ../outside; echo "status $?"\n' }, /status 1/)
    expect(['project/inside', 'outside'].map((name) => existsSync(path.join(scratch.root, name)))).toEqual([
      true,
      false,
    ])
    await send({ id: 'job-1', input: `(nohup sleep ${detached} &); sleep ${foreground}\n` })
    await vi.waitUntil(() => isRunning(foreground), 20_000)
    await send({ id: 'job-1', signal: 'INT' })
    await expectScreen({ id: 'job-1', input: 'echo "status $?"\n' }, /status 130/)
    expect(isRunning(detached)).toBe(true)
    expect((await send({ id: 'job-1', signal: 'KILL' })).text).toContain('was stopped')
    expect(ctx.terminals.list()).toEqual([])
    expect(isRunning(detached)).toBe(false)
  })

  test('when the person closes an agent’s terminal, its job counts as stopped', async () => {
    const { send, ctx, agent } = await agentTerminal()
    await send({ wait: 0 })
    await ctx.terminals.get(ctx.terminals.list()[0]!.id).close()
    expect((await callTool(ctx, agent, 'job', { id: 'job-1', wait: 20 })).text).toMatch(/^job-1 \(bash\) was stopped\./)
  })

  test('a terminal that was opened under a wider policy is closed', async () => {
    const { send, ctx, agent, cwd } = await agentTerminal()
    await send({ wait: 0 })
    ctx.sandbox.setMode(agent, 'read-only')
    await send({ id: 'job-1', input: 'touch made\n', wait: 20 })
    expect([existsSync(path.join(cwd, 'made')), ctx.terminals.list()]).toEqual([false, []])
  })

  test('the person’s shell is not confined, resizes, replays to a late viewer and ends with Bridle', async () => {
    const { ctx, cwd, scratch, dispose } = await testHarness({ profile: 'web', env: { SHELL: '/bin/sh' } })
    const client = testClient(ctx)
    const { id } = await client.call('terminals.open', { cwd })
    const seconds = uniqueSeconds()
    await client.call('terminals.resize', { id, cols: 77, rows: 11 })
    await client.call('terminals.write', { id, text: `touch ../outside; stty size; exec sleep ${seconds}\r` })
    await vi.waitUntil(() => isRunning(seconds), 20_000)
    let shown = ''
    client.subscribe('terminals.output', { id }, (text) => (shown += text), expect.unreachable)
    await vi.waitUntil(() => shown.includes('11 77'), 20_000)
    expect(existsSync(path.join(scratch.root, 'outside'))).toBe(true)
    await dispose()
    expect(isRunning(seconds)).toBe(false)
  })
})

test('a screen reads as a person sees it, from the first row that changed', async () => {
  const answers: string[] = []
  const screen = new Screen((text) => answers.push(text))
  const after = (text: string) => (screen.write(text), screen.read())
  expect(await after('\x1b[1mPick\x1b[0m\r\n> one\r\n  two\r\n10%\r99%')).toBe('Pick\n> one\n  two\n99%')
  expect(await after('\x1b[6n')).toBe('')
  expect(answers).toEqual(['\x1b[4;4R'])
  expect(await after('\x1b[2A\r \r\n>\r\n')).toBe('  one\n> two\n99%')
  expect(await after(`\r\n${'w'.repeat(300)}\r\n`)).toBe('w'.repeat(300))
  expect(await after('line\r\n'.repeat(1000))).toMatch(/^\[Earlier lines have scrolled away\.\]\n(line\n)+line$/)
  expect(await after('last')).toBe('last')
  expect(await after('\x1b[?1049h\x1b[Hfull screen')).toBe('full screen')
})
