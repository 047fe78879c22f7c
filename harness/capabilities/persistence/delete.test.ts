import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { userMessage } from '#core/llm/messages'
import { testClient, testHarness } from '#testing/harness'
import { call } from '#testing/scripted-model'

/** Every byte under a folder, the databases' logs included. */
const bytesUnder = (folder: string) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(path.join(entry.parentPath, entry.name), 'utf8'))
    .join('')

const file = (name: string, text: string) => ({ name, base64: Buffer.from(text).toString('base64') })

test('deleting leaves nothing of a session or its children, and keeps what another session uses', async () => {
  const command = 'echo zqxtemp > "$TMPDIR/note"; yes zqxspilled | head -50000'
  const script = [
    call('bash', { command }),
    call('subagent', { prompt: 'zqxchild' }),
    { text: 'zqxreply' },
    { text: '.' },
    { text: '.' },
  ]
  const { ctx, cwd, scratch } = await testHarness({ profile: 'web', script })
  const client = testClient(ctx)
  const send = async (text: string, files: ReturnType<typeof file>[]) => {
    const { id } = await client.call('sessions.create', { cwd })
    await client.call('agents.send', { id, text, files })
    await ctx.agents.get(id)!.settled()
    return id
  }
  const doomed = await send('zqxsecret', [file('own.bin', '\0zqxblob'), file('shared.txt', 'shared text')])
  const kept = await send('keep me', [file('shared.txt', 'shared text')])
  await client.call('viewState.set', { key: `draft:${doomed}`, value: 'zqxdraft' })
  expect(await client.call('sessions.search', { text: 'zqx' })).toHaveLength(2)
  for (const word of ['temp', 'spilled', 'child', 'blob', 'draft'])
    expect(bytesUnder(scratch.home)).toContain(`zqx${word}`)
  const deleted: string[] = []
  client.subscribe('sessions.deletions', {}, (ids) => deleted.push(...ids), expect.unreachable)
  client.subscribe('sessions.watch', { id: doomed }, () => {}, expect.unreachable)

  await client.call('sessions.delete', { id: doomed })

  expect(bytesUnder(scratch.home).match(/.{0,20}zqx.{0,20}/g)).toBeNull()
  expect(readdirSync(path.join(scratch.home, 'attachments'))).toHaveLength(1)
  expect(ctx.store.list().map(({ id }) => id)).toEqual([kept])
  expect(await client.call('sessions.search', { text: 'shared text' })).toHaveLength(1)
  await expect.poll(() => deleted).toHaveLength(2)
})

test('no word of a deleted session stays in the search index', async () => {
  const { ctx, cwd, scratch } = await testHarness()
  const ids = []
  for (let index = 0; index < 30; index++) {
    const session = ctx.sessions.create({ cwd, preset: 'standard' })
    session.append('user/message', { message: userMessage(index % 10 === 3 ? 'жук' : `common words ${index}`) })
    session.close()
    if (index % 10 === 3) ids.push(session.id)
    await ctx.search.find({ text: 'words', limit: 1 })
  }
  for (const id of ids) {
    expect(bytesUnder(scratch.home).includes('ук')).toBe(true)
    await ctx.agents.delete(id)
  }
  expect(bytesUnder(scratch.home).includes('ук')).toBe(false)
  expect(await ctx.search.find({ text: 'words', limit: 100 })).toHaveLength(27)
})

test('a session whose child another process has open is left whole', async () => {
  const { ctx, cwd, scratch, newAgent } = await testHarness()
  const parent = await newAgent()
  const other = await testHarness({ scratch })
  const child = other.ctx.sessions.create({ cwd, preset: 'standard', parentId: parent.id })
  await expect(ctx.agents.delete(parent.id)).rejects.toMatchObject({ code: 'SESSION_BUSY' })
  expect(ctx.store.list()).toHaveLength(2)
  child.close()
  await expect(ctx.agents.delete(child.id)).rejects.toMatchObject({ code: 'IS_SUBAGENT' })
  await other.ctx.agents.delete(parent.id)
  expect(ctx.store.list()).toEqual([])
})

test(
  'no text is left, however sessions were interleaved and in whatever order they go',
  { timeout: 60_000 },
  async () => {
    const { ctx, cwd, scratch } = await testHarness()
    const sessions = Array.from({ length: 40 }, () => ctx.sessions.create({ cwd, preset: 'standard' }))
    const writes = await fc.sample(fc.tuple(fc.nat(39), fc.nat(60), fc.nat(9)), {
      seed: 3,
      numRuns: 3000,
      unbiased: true,
    })
    for (const [index, repeats, kind] of writes) {
      const [session, text] = [sessions[index]!, `<secret-${index}>`.repeat(1 + repeats)]
      if (kind === 0) session.append('session/titled', { title: text })
      else session.append('user/message', { message: userMessage(text) })
      session.commit()
    }
    for (const session of sessions) session.close()
    for (let round = 0; round < 40; round++) {
      const index = (round * 17) % 40
      await ctx.agents.delete(sessions[index]!.id)
      expect(bytesUnder(scratch.home).includes(`<secret-${index}>`), `round ${round}`).toBe(false)
    }
    expect(bytesUnder(scratch.home).length).toBeLessThan(500_000)
  },
)
