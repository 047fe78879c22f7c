import { readdirSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { children } from '#capabilities/subagents/events'
import { userMessage } from '#core/llm/messages'
import { ask, testClient, testHarness, testScratch } from '#testing/harness'
import { exported, historyOf, importHarness } from '#testing/imports'
import { startBridle } from '#testing/launch'
import { DOT, jsonLines, piLog } from '#testing/other-logs'
import { scratchEnv } from '#testing/scratch'
import { call, startScriptedModel } from '#testing/scripted-model'

const SECRETS = ['pw"with\\signs', 'stored-0a1b2c3d4e5f', 'from-a-named-variable-7']

/** A session with a subagent, an image, files, and secrets in each place where one can land. */
async function richSession() {
  const leak = SECRETS.join(' ')
  const script = [
    { reasoning: leak, ...call('write', { path: 'a.txt', content: leak }) },
    call('subagent', { prompt: `Look-at-this-one-closely:${SECRETS[2]}` }),
    { text: 'The child’s report' },
    {
      text: `**Done** <script>alert(1)</script> ![x](http://a.test/x.png) [y](javascript:alert(1)) <img src=x> ${leak}`,
    },
  ]
  const harness = await testHarness({
    script,
    env: { DB_PASSWORD: SECRETS[0], CI_TOKEN: SECRETS[2], AUTH_MODE: 'production' },
  })
  const { ctx } = harness
  await ctx.credentials.set('other', JSON.stringify({ type: 'api_key', key: SECRETS[1] }))
  const agent = await harness.newAgent()
  const files = await ctx.attachments.attach(agent.id, [
    { name: 'dot.png', bytes: Buffer.from(DOT, 'base64') },
    { name: '"><b>.env', bytes: Buffer.from(leak) },
    { name: 'data.bin', bytes: Buffer.from([0, 255, 1]) },
  ])
  agent.followup(
    userMessage([{ type: 'text', text: `</title><i>production ${'.'.repeat(43)} ${SECRETS[1]}` }, ...files]),
  )
  expect(await agent.settled()).toEqual({ outcome: 'completed' })
  return { ...harness, id: agent.id }
}

const withBlobs = (text: string) =>
  text + Array.from(text.matchAll(/base64(?:,|":")([\w+/=]+)/g), ([, data]) => atob(data!)).join('\n')

test('an export takes the subagents and the attachments to another home, and no secret', async () => {
  const from = await richSession()
  const text = await exported(from.ctx, from.id)
  expect(withBlobs(text)).not.toMatch(/with\\+signs|stored-0a1b|from-a-named/)
  expect(text).toContain('production')

  const { ctx, load, goOn } = await importHarness()
  const { session, notes } = await load(text)
  expect(notes).toEqual([expect.stringContaining('is not a project here')])
  expect(session.tokens).toBe(from.ctx.sessions.summary(from.id).tokens)
  const events = ctx.sessions.read(session.id)
  const original = from.ctx.sessions.read(from.id)
  const shape = (list: typeof events) =>
    list.map(({ time, type, data }) => [time, type === 'import/inert' ? data.type : type])
  expect(shape(events).slice(0, -1)).toEqual(shape(original))
  const [child] = events.reduce(children.apply, [])
  expect(historyOf(ctx, child!.id)).toEqual(['Look-at-this-one-closely:[masked]', 'The child’s report'])
  const copy = /is saved at (.*)/.exec(historyOf(ctx, session.id)[0]!)![1]!
  expect([copy.startsWith(ctx.kernel.home), ...readFileSync(copy)]).toEqual([true, 0, 255, 1])

  const again = await load(await exported(ctx, session.id))
  expect(historyOf(ctx, again.session.id).slice(1)).toEqual(historyOf(ctx, session.id).slice(1))
  await goOn(session.id)
})

test('the page keeps text as text, loads nothing, and has no secret', async () => {
  const { ctx, id } = await richSession()
  const page = await exported(ctx, id, 'html')
  expect(withBlobs(page)).not.toMatch(/with\\+signs|stored-0a1b|from-a-named/)
  expect(page).not.toMatch(/<script|<i>|<b>\.env/)
  expect(page).toContain('<strong>Done</strong> &lt;script&gt;')
  expect(page).toContain('The child’s report')
  const addresses = Array.from(
    page.matchAll(/<[^>]* (?:src|href)="?(data:image|data:application|#s-|[^>]*)/g),
    ([, start]) => start,
  )
  expect(new Set(addresses)).toEqual(new Set(['data:image', 'data:application', '#s-']))
})

test('a client moves a large log in pieces, both ways', async () => {
  const { ctx, cwd, scratch, newAgent } = await testHarness({ profile: 'web', script: [{ text: 'Hi' }] })
  const client = testClient(ctx)
  const agent = await newAgent()
  await ask(agent, 'Große Zahlen: 42?')
  for (let count = 0; count < 400; count++)
    agent.session.append('command/output', { name: 'x', output: '✓ '.repeat(2500) })

  const { handle, fileName } = await client.call('transfer.export', { id: agent.id, format: 'jsonl' })
  const pieces: string[] = []
  for (let done = false; !done;) {
    const piece = await client.call('transfer.read', { handle })
    pieces.push(piece.text)
    done = piece.done
  }
  expect([fileName, pieces.length > 2]).toEqual(['große-zahlen-42.jsonl', true])
  await expect(client.call('transfer.read', { handle })).rejects.toMatchObject({ code: 'NO_TRANSFER' })

  const bytes = Buffer.from(pieces.join(''))
  let upload: string | undefined
  for (let at = 0; at < bytes.length; at += 999_999)
    upload = await client.call('transfer.upload', {
      handle: upload,
      base64: bytes.toString('base64', at, at + 999_999),
    })
  const { session, notes } = await client.call('transfer.import', { source: { handle: upload!, name: fileName } })
  expect([notes, ctx.sessions.read(session.id).length]).toEqual([[], agent.session.events.length + 1])
  expect(await client.call('projects.list', {})).toMatchObject([{ path: cwd }])
  expect(readdirSync(path.join(scratch.home, 'uploads'))).toEqual([])
})

test('the command line exports, imports and continues', async () => {
  const scratch = testScratch()
  const model = await startScriptedModel(() => ({ text: 'Nine.' }))
  onTestFinished(() => model.close())
  const bridle = (args: string[], input = '') => {
    const { child, done } = startBridle(args, scratchEnv(scratch, model.url), scratch.cwd)
    child.stdin.end(input)
    return done
  }
  const imported = await bridle(['sessions', 'import', '-'], `${jsonLines(piLog(scratch.cwd))}{"torn`)
  expect(imported).toEqual({
    code: 0,
    stdout: expect.stringMatching(/^[\w-]{36}\n$/),
    stderr: 'Line 8 of the input is damaged, and was left out.\n',
  })
  const run = await bridle(['run', '--json', '--resume', 'last', 'And the buttons?'])
  expect(model.requests[0]!.raw).toContain('42 marbles')
  expect((await bridle(['sessions', 'import', '-'], run.stdout)).code).toBe(0)

  const { stdout } = await bridle(['sessions', 'export', imported.stdout.trim()])
  expect(JSON.parse(stdout.split('\n')[0]!)).toMatchObject({
    type: 'session',
    format: 'bridle',
    id: imported.stdout.trim(),
  })
  await bridle(['sessions', 'export', 'last', '-o', 'page.html'])
  expect(readFileSync(path.join(scratch.cwd, 'page.html'), 'utf8')).toMatch(/^<!doctype html>.*Nine\./s)
})
