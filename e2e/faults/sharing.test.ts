import { spawn } from 'node:child_process'
import { once } from 'node:events'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import type { SessionEvent } from '#core/session/events'
import { cliWorld, never } from '#testing/cli'
import { testScratch } from '#testing/harness'
import { endProcess, startBridle } from '#testing/launch'
import { ROOT } from '#testing/programs'
import { call } from '#testing/scripted-model'
import { amount, bridle, failsWith, host, join, logsIn, patience, soon } from './support.ts'

test('a second process is refused a session until the first has died', patience, async () => {
  const world = await cliWorld([{ text: 'So far', hold: never }, { text: 'Taken over.' }])
  const first = startBridle(['run', 'Go.'], world.env, world.cwd)
  await expect.poll(() => world.model.requests, soon).toHaveLength(1)
  const before = logsIn(world.scratch.home)
  expect(await bridle(['run', '--resume', 'last', 'Me too.'], world)).toMatchObject(failsWith('SESSION_BUSY'))
  expect(logsIn(world.scratch.home)).toEqual(before)
  await endProcess(first.child, 'SIGKILL')
  expect(await bridle(['run', '--resume', 'last', 'Now.'], world)).toMatchObject({ code: 0, stdout: 'Taken over.\n' })
})

test('several processes can start together on a new home', patience, async () => {
  for (let round = 0; round < amount(1, 10); round++) {
    const world = await cliWorld(({ messages }) =>
      messages.at(-1)!.role === 'tool' ? { text: 'Done.' } : call('write', { path: crypto.randomUUID(), content: 'x' }),
    )
    const runs = await Promise.all(Array.from({ length: 4 }, () => bridle(['run', 'Go.'], world)))
    expect(runs).toEqual(runs.map(() => ({ code: 0, stdout: 'Done.\n', stderr: '' })))
    const events = [...logsIn(world.scratch.home).values()].flat()
    expect(events.filter(({ type }) => /^files\/(changed|unwatched)/.test(type)).map(({ type }) => type)).toEqual(
      runs.map(() => 'files/changed'),
    )
  }
})

test('processes that make the same databases in the same instant all get them', patience, async () => {
  const { home } = testScratch()
  const module = pathToFileURL(path.join(ROOT, 'harness/capabilities/persistence/database.ts'))
  const program = `const { openDatabase } = await import('${module.href}')
    console.log('Ready')
    process.stdin.once('data', () => {
      for (let at = 0; at < ${amount(40, 1000)}; at++) openDatabase(at + '.db', ['CREATE TABLE t (a)']).exec('INSERT INTO t VALUES (1)').close()
    })`
  const children = Array.from({ length: 3 }, () =>
    spawn(process.execPath, ['--input-type=module', '-e', program], { cwd: home }),
  )
  await Promise.all(children.map((child) => once(child.stdout, 'data')))
  for (const child of children) child.stdin.end('Go')
  expect(await Promise.all(children.map((child) => text(child.stderr)))).toEqual(['', '', ''])
})

test('clients that vanish or stop reading harm neither the agent nor other clients', patience, async () => {
  const { promise: hold, resolve: finish } = Promise.withResolvers<void>()
  const { env, cwd, scratch } = await cliWorld([{ text: 'So far', hold }])
  const { client, url } = await host(env)
  const { id } = await client.call('sessions.create', { cwd })
  const sender = await join(url)
  sender.client.subscribe(
    'sessions.watch',
    { id },
    () => {},
    () => {},
  )
  await sender.client.call('agents.send', { id, text: 'Go.' })
  const waiting = sender.client.call('agents.wait', { id })
  sender.socket.terminate()
  await expect(waiting).rejects.toMatchObject({ code: 'DISCONNECTED' })

  await client.call('viewState.set', { key: 'large', value: 'x'.repeat(900_000) })
  const slow = await join(url)
  slow.socket.pause()
  const answers = Promise.allSettled(
    Array.from({ length: 330 }, () => slow.client.call('viewState.get', { key: 'large' })),
  )
  // Only a write shows a paused socket that its peer has gone.
  await expect.poll(() => (slow.socket.ping(), slow.socket.readyState), soon).toBe(slow.socket.CLOSED)
  expect((await answers).at(-1)).toMatchObject({ reason: { code: 'DISCONNECTED' } })

  finish()
  expect(await client.call('agents.wait', { id })).toMatchObject({ outcome: 'completed' })
  const seen: SessionEvent[] = []
  ;(await join(url)).client.subscribe(
    'sessions.watch',
    { id },
    ({ events }) => seen.push(...events),
    () => {},
  )
  await expect.poll(() => seen, soon).toEqual(logsIn(scratch.home).get(id))
})
