import { expect, test, vi } from 'vitest'
import { ask, testClient, testHarness } from '#testing/harness'
import type { Client } from '../client.ts'
import { addLive, settleLive, type LiveChunk, type SessionEvent, type SessionSummary } from '../log.ts'

const fail = (error: Error) => expect.unreachable(error.message)

function watch(client: Client, id: string) {
  const seen = { events: [] as SessionEvent[], live: [] as readonly LiveChunk[] }
  client.subscribe(
    'sessions.watch',
    { id },
    ({ events, live }) => {
      seen.events.push(...events)
      seen.live = live.reduce(addLive, events.reduce(settleLive, seen.live))
    },
    fail,
  )
  return seen
}

test('a watcher that joins in mid-reply sees what an early one sees', async () => {
  const { promise: hold, resolve: finish } = Promise.withResolvers<void>()
  const { ctx, cwd } = await testHarness({ profile: 'web', script: [{ text: 'So far', piece: 2, hold }] })
  const client = testClient(ctx)
  const { id } = await client.call('sessions.create', { cwd })
  const early = watch(client, id)
  await client.call('agents.send', { id, text: 'Go' })
  await vi.waitFor(() => expect(early.live).toMatchObject([{ text: 'So far' }]), 10_000)
  const late = watch(client, id)
  await vi.waitFor(() => expect(late).toEqual(early), 10_000)
  finish()
  await ctx.agents.get(id)!.idle()
  await vi.waitFor(() => {
    for (const seen of [early, late]) expect(seen).toEqual({ events: ctx.sessions.read(id), live: [] })
  }, 10_000)
})

test('what another process writes shows up in lists and watches', async () => {
  const writer = await testHarness({ script: [{ text: 'Hi' }] })
  const client = testClient((await testHarness({ profile: 'web', scratch: writer.scratch })).ctx)
  const changes: SessionSummary[] = []
  client.subscribe('sessions.changes', {}, (summaries) => changes.push(...summaries), fail)
  const agent = await writer.newAgent()
  const seen = watch(client, agent.id)
  await ask(agent)
  await vi.waitFor(() => {
    expect(changes.at(-1)).toMatchObject({ id: agent.id, status: 'completed' })
    expect(seen.events).toEqual(agent.session.events)
  }, 10_000)
})

test('bad input is refused with its cause', async () => {
  const { ctx, cwd } = await testHarness({ profile: 'web' })
  const { call } = testClient(ctx)
  await expect(call('agents.send', { id: 7 } as never)).rejects.toMatchObject({
    code: 'BAD_INPUT',
    message: expect.stringContaining('id: '),
  })
  await expect(call('constructor' as never, {} as never)).rejects.toMatchObject({ code: 'NO_ENDPOINT' })
  await expect(call('agents.send', { id: 'none', text: 'Hi' })).rejects.toMatchObject({ code: 'NO_SESSION' })
  await expect(call('projects.add', { path: `${cwd}/none` })).rejects.toMatchObject({ code: 'NO_FOLDER' })
  await expect(call('sessions.create', { cwd, preset: 'none' })).rejects.toThrow(/no preset "none".*standard/)
  expect(await call('sessions.list', {})).toEqual([])
})
