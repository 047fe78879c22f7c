import { existsSync, readFileSync, rmSync, statSync } from 'node:fs'
import path from 'node:path'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { connect } from '#api/client'
import type { PendingRequest } from '#api/approvals'
import { findSshd } from '#testing/programs'
import { writeFiles } from '#testing/scratch'
import { call, startScriptedModel, type Script } from '#testing/scripted-model'
import { startRemoteMachine } from '#testing/sshd'
import { RemoteHarness } from './remote-harness.ts'
import { sshArguments } from './ssh.ts'

test('a typed host is one plain argument after --, or is refused', async () => {
  expect(sshArguments('ann@corp.example@[::1]:2222').slice(-5, -1)).toEqual([
    '-o',
    'Port=2222',
    '--',
    'ann@corp.example@::1',
  ])
  for (const host of ['', '-oProxyCommand=x', 'a@-b', 'a b', 'a;b', '$(a)', 'a\n', 'a%h', 'a:b']) {
    expect(() => sshArguments(host)).toThrow('is not a host')
  }
  const typed = fc.string({ unit: fc.constantFrom(...'ab1.@:-[] $\'"`\n'.split('')), maxLength: 6 })
  const isSafe = (host: string) => {
    try {
      return /^--,\w[\w.@:-]*$|^--,[\da-f:]+$/.test(sshArguments(host).slice(-3, -1).join())
    } catch {
      return true
    }
  }
  await fc.assert(fc.property(typed, isSafe), { seed: 7, numRuns: 2000 })
})

async function devbox(script: Script = []) {
  const model = await startScriptedModel(script)
  const machine = await startRemoteMachine(model.url)
  const remote = new RemoteHarness('devbox', { PATH: machine.PATH })
  onTestFinished(async () => {
    remote.close()
    await machine.close()
    model.close()
  })
  /** Connects as a window does. */
  async function open() {
    const [greeting, hungUp] = [Promise.withResolvers<string>(), Promise.withResolvers<void>()]
    let [toWindow, toHost] = [greeting.resolve, (_text: string) => {}]
    remote.serve({ send: (text) => toWindow(text), onMessage: (next) => (toHost = next) }, hungUp.resolve)
    expect(await greeting.promise).toBe('')
    const client = connect({ send: (text) => toHost(text), onMessage: (next) => (toWindow = next as typeof toWindow) })
    let requests: PendingRequest[] = []
    client.subscribe('requests.watch', {}, (now) => (requests = now), expect.unreachable)
    const nextRequest = () => vi.waitUntil(() => requests[0], 30_000)
    return { client, hungUp: hungUp.promise, nextRequest }
  }
  return { model, machine, remote, open }
}

describe.skipIf(!findSshd())('through a real sshd', () => {
  test('an agent works on while the link is down, and its request is waiting afterwards', async () => {
    const away = Promise.withResolvers<void>()
    const { model, machine, open } = await devbox([
      { hold: away.promise, ...call('bash', { command: 'echo alone > made.txt' }) },
      call('ask', { questions: [{ question: 'More?' }] }),
      { text: 'All\u2028done' },
    ])
    const before = await open()
    const { id } = await before.client.call('sessions.create', { cwd: machine.cwd })
    await before.client.call('agents.send', { id, text: 'Go' })
    machine.cutLink()
    await before.hungUp
    away.resolve()
    await vi.waitUntil(() => model.requests.length === 2, 30_000)
    expect(readFileSync(path.join(machine.cwd, 'made.txt'), 'utf8')).toBe('alone\n')

    const after = await open()
    await after.client.call('requests.answer', { id: (await after.nextRequest()).id, answer: ['No'] })
    expect(await after.client.call('agents.wait', { id })).toEqual({ outcome: 'completed', answer: 'All\u2028done' })
    expect((await machine.bridle('remote', 'stop')).stdout).toContain('has stopped')
    await after.hungUp
    expect((await machine.bridle('remote', 'status')).code).toBe(1)
  })

  test('two windows at once share one harness, and a killed one is replaced', async () => {
    const { machine, open } = await devbox([{ text: 'Hi' }])
    const [one, two] = await Promise.all([open(), open()])
    const { id } = await one.client.call('sessions.create', { cwd: machine.cwd })
    // Another process would get SESSION_BUSY.
    await two.client.call('agents.send', { id, text: 'Go' })
    await two.client.call('agents.wait', { id })
    process.kill(Number(/process (\d+)/.exec((await machine.bridle('remote', 'status')).stdout)![1]), 'SIGKILL')
    await one.hungUp
    expect(await (await open()).client.call('sessions.list', {})).toMatchObject([{ id, status: 'completed' }])
  })

  test('the socket is the owner’s alone, and out of a sandboxed command’s reach even with the network', async () => {
    const script: Script = []
    const { model, machine, open } = await devbox(script)
    const socket = path.join(machine.home, 'remote/socket')
    const probe = `require('net').connect('${socket}').on('data', () => { console.log('REACH' + 'ED'); process.exit() }).on('error', (e) => console.log('kept out', e.code))`
    writeFiles(machine.cwd, { 'probe.cjs': probe })
    const command = `${process.execPath} probe.cjs`
    script.push(call('bash', { command }), call('bash', { command, request: { network: true, reason: 'Test' } }), {
      text: 'A',
    })
    script.push(call('bash', { command }), { text: 'B' })
    const { client, nextRequest } = await open()
    expect([path.dirname(socket), socket].map((file) => statSync(file).mode & 0o777)).toEqual([0o700, 0o600])
    const { id } = await client.call('sessions.create', { cwd: machine.cwd })
    await client.call('agents.send', { id, text: 'Go' })
    await client.call('requests.answer', { id: (await nextRequest()).id, answer: { allow: 'once' } })
    await client.call('agents.wait', { id })
    await client.call('permissions.set', { id, preset: 'full-access' })
    await client.call('agents.send', { id, text: 'Again' })
    await client.call('agents.wait', { id })
    const results = model.requests.at(-1)!.messages.filter(({ role }) => role === 'tool')
    expect(results.map(({ content }) => /kept out|REACHED/.exec(content)?.[0])).toEqual([
      'kept out',
      'kept out',
      'REACHED',
    ])
  })

  test('each way of failing says what to do', async () => {
    const { machine, remote } = await devbox()
    const failure = () => remote.prepare().then(expect.unreachable, ({ code, message }) => `${code} ${message}`)
    writeFiles(machine.home, { 'patch.yml': '- { id: no-such-row, disabled: true }' })
    expect(await failure()).toMatch(/^REMOTE_FAILED .*no-such-row/)
    writeFiles(machine.root, { 'installed/bridle': '#!/bin/sh\necho bridle-remote 9.9.9 1\ncat\n' })
    expect(await failure()).toMatch(/^VERSION_MISMATCH devbox runs Bridle 9\.9\.9, and this is /)
    writeFiles(machine.user, { '.profile': `PATH=${machine.cwd}` })
    expect(await failure()).toMatch(/^NOT_INSTALLED Bridle is not installed on devbox/)
    writeFiles(machine.root, { 'user.pub': '' })
    expect(await failure()).toMatch(/^SSH_FAILED .*Permission denied.*ssh-agent/)
    rmSync(path.join(machine.root, 'known_hosts'))
    expect(await failure()).toMatch(/^SSH_FAILED .*Host key verification failed.*terminal/)
    expect(existsSync(path.join(machine.root, 'known_hosts'))).toBe(false)
    await expect(new RemoteHarness('devbox', { PATH: machine.cwd }).prepare()).rejects.toMatchObject({ code: 'NO_SSH' })
  })
})
