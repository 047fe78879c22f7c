import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import path from 'node:path'
import { text as readText } from 'node:stream/consumers'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import type { Agent } from '#core/agent/agent'
import { textOf } from '#core/llm/messages'
import { ask, testClient, testHarness } from '#testing/harness'
import { call, type ScriptedReply } from '#testing/scripted-model'
import { FLASH, OPUS, strictHarness, testServer } from '#testing/strict/server'
import { Folds } from '../folds.ts'
import { compareRequests, isAttempt, nextRequest } from '../replay.ts'

const PRO = { provider: 'deepseek', id: 'deepseek-v4-pro' }
const attemptsOf = ({ session }: Agent) => session.events.filter(isAttempt)

function changesOf(agent: Agent) {
  const { header, events } = agent.session
  const at = (seq: number) => new Folds(header, events).at(nextRequest, seq)
  const seqs = attemptsOf(agent).map(({ seq }) => seq)
  return seqs.slice(1).map((seq, index) => compareRequests(at(seqs[index]!), at(seq), events.slice(seqs[index], seq)))
}

test.for(['DeepSeek', 'Anthropic'])(
  'the request rebuilt from the stored log is the bytes that were sent to %s',
  { timeout: 120_000 },
  async (format) => {
    let replies: ScriptedReply[] = []
    const [first, second] = format === 'Anthropic' ? [OPUS, FLASH] : [FLASH, PRO]
    const { ctx, server, agentOn } = await strictHarness(() => replies.shift() ?? { text: 'Done. '.repeat(500) }, {
      profile: 'web',
      files: { 'a.txt': 'ä\r\n"b"\n' },
    })
    const client = testClient(ctx)
    const text = fc.string({ unit: 'binary', maxLength: 12 }).map((each) => `x${each}`)
    const reply = fc.oneof(
      fc.record({ text, reasoning: text, piece: fc.integer({ min: 1, max: 5 }) }),
      fc.record({
        reasoning: text,
        calls: fc.array(
          fc.oneof(
            fc.constant({ tool: 'read', args: { path: 'a.txt' } }),
            fc.constant({ tool: 'glob', args: { pattern: '*' } }),
            fc.record({ tool: fc.constant('read'), rawArguments: text }),
          ),
          { minLength: 1, maxLength: 3 },
        ),
      }),
      fc.constantFrom({ status: 400 }, { text: 'Half', drop: true }),
    )
    const turn = fc.record({
      prompt: text,
      replies: fc.array(reply, { maxLength: 3 }),
      before: fc.constantFrom('nothing', 'compact', 'restart', 'switch', 'effort'),
    })
    const seen = new Set<string>()

    await fc.assert(
      fc.asyncProperty(fc.array(turn, { minLength: 2, maxLength: 5 }), async (turns) => {
        let agent = await agentOn(first)
        const { id } = agent
        server.requests.length = 0
        for (const { prompt, before, ...rest } of turns) {
          if (before === 'restart') agent = await agent.dispose().then(() => ctx.agents.resume(id))
          if (before === 'switch') agent.session.append('model/selected', { model: second })
          if (before === 'effort') agent.session.append('model/selected', { model: { ...first, effort: 'low' } })
          if (before === 'compact') await ctx.commands.run(agent, '/compact').catch(() => {})
          replies = [...rest.replies]
          await ask(agent, prompt)
        }
        for (const { type } of agent.session.events) seen.add(type)
        await agent.dispose()
        const rebuilt = await Promise.all(
          attemptsOf(agent).map(({ seq }) => client.call('replay.request', { id, seq })),
        )
        expect(rebuilt).toEqual(server.requests.map(({ raw }) => ({ isWire: true, body: raw })))
      }),
      { numRuns: 10, seed: 6 },
    )
    expect([...seen]).toEqual(expect.arrayContaining(['surface/replace', 'request/error', 'tool/result']))
  },
)

test.for(['openai', 'groq'])('a request to %s is rebuilt with no key, and is not sent again', async (provider) => {
  const sent: string[] = []
  const url = await testServer((request, response) => {
    void readText(request).then((body) => (sent.push(body), response.writeHead(400).end()))
  })
  const variable = `${provider.toUpperCase()}_API_KEY`
  const { ctx, cwd } = await testHarness({
    profile: 'web',
    env: { [variable]: 'scripted-key' },
    homeFiles: { 'settings.yaml': JSON.stringify({ providers: { [provider]: { url, models: { any: {} } } } }) },
  })
  const agent = await ctx.agents.create({ cwd, model: { provider, id: 'any' } })
  await ask(agent)
  delete ctx.kernel.env[variable]
  const { body } = await testClient(ctx).call('replay.request', { id: agent.id, seq: attemptsOf(agent)[0]!.seq })
  expect(sent).toEqual([body])
})

test('a broken prefix is placed and explained', async () => {
  const { ctx, newAgent } = await testHarness({ script: () => ({ text: 'Done. '.repeat(500) }) })
  const agent = await newAgent()
  await ask(agent)
  await ask(agent)
  agent.session.append('model/selected', { model: PRO })
  await ask(agent)
  await ctx.commands.run(agent, '/compact')
  await ask(agent)
  const [plain, switched, compacted] = changesOf(agent)
  expect(plain).toMatchObject({ broke: undefined, removed: [] })
  expect(switched!.broke).toEqual({ where: 'the start', why: [expect.stringContaining('to deepseek-v4-pro')] })
  expect(compacted!.broke).toEqual({
    where: expect.stringMatching(/^message 1 of/),
    why: ['Compaction shortened the history.'],
  })
  expect(compacted!.removed).not.toEqual([])
})

test('a fork takes the step again: as it was, with another model, or with another message', async () => {
  const { ctx, model, newAgent } = await testHarness({
    profile: 'web',
    files: { 'a.txt': 'a' },
    script: ({ messages }) =>
      messages.at(-1)!.content.startsWith('Read') ? call('read', { path: 'a.txt' }) : { text: 'Done.' },
  })
  const client = testClient(ctx)
  const agent = await newAgent()
  await ask(agent, 'Hello')
  await ask(agent, 'Read it')
  const { id } = agent
  const logged = agent.session.events.length
  const [, opening, afterCall] = attemptsOf(agent).map(({ seq }) => seq) as [number, number, number]
  async function fork(seq: number, changes = {}) {
    const sent = model.requests.length
    const made = ctx.agents.get((await client.call('replay.fork', { id, seq, ...changes })).id)!
    expect(await made.idle()).toEqual({ outcome: 'completed' })
    return { made, request: model.requests[sent]! }
  }

  expect((await fork(opening)).request.raw).toBe(model.requests[1]!.raw)
  // From an open call, too: it is the step that is taken again.
  expect((await fork(opening + 1)).request.raw).toBe(model.requests[1]!.raw)
  expect((await fork(afterCall, { model: PRO })).request).toMatchObject({
    model: PRO.id,
    messages: { length: model.requests[2]!.messages.length },
  })
  const { made } = await fork(opening, { text: 'Leave it' })
  const typed = made.session.history.filter((message) => message.role === 'user' && message.source === 'person')
  expect(typed.map(({ content }) => textOf(content))).toEqual(['Hello', 'Leave it'])
  expect((await fork(afterCall, { text: 'Be brief' })).request.messages.slice(-2)).toMatchObject([
    { role: 'tool' },
    { content: 'Be brief' },
  ])
  expect(agent.session.events).toHaveLength(logged)

  const sessions = ctx.store.list().length
  await expect(client.call('replay.fork', { id, seq: 1e6 })).rejects.toMatchObject({ code: 'NO_STEP' })
  await expect(client.call('replay.fork', { id, seq: 0, model: { provider: 'none', id: 'x' } })).rejects.toMatchObject({
    code: 'NO_PROVIDER',
  })
  await expect(client.call('replay.request', { id, seq: 0 })).rejects.toMatchObject({ code: 'NO_REQUEST' })
  expect(ctx.store.list()).toHaveLength(sessions)
})

test(
  'an isolated fork starts from the files as they were, and leaves the project alone',
  { timeout: 60_000 },
  async () => {
    const write = (content: string) => call('bash', { command: `echo ${content} >> a.txt` })
    const { ctx, cwd, newAgent } = await testHarness({
      profile: 'web',
      files: { 'a.txt': 'start\n' },
      script: [write('one'), write('two'), { text: 'Done.' }, write('other'), { text: 'Done.' }],
    })
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], { cwd })
    git('init', '-q')
    git('add', '.')
    git('commit', '-qm', 'Start')
    // A real model's answer outlasts the scan. Commands with no scan between them are recorded as one change.
    ctx.on('agent/pre-step', () => ctx.checkpoints.settled(cwd))
    const agent = await newAgent()
    await ask(agent)
    await ctx.checkpoints.settled(cwd)
    const { id } = await testClient(ctx).call('replay.fork', {
      id: agent.id,
      seq: attemptsOf(agent)[1]!.seq,
      isolated: true,
    })
    const fork = ctx.agents.get(id)!
    await fork.idle()
    const read = (folder: string) => readFileSync(path.join(folder, 'a.txt'), 'utf8')
    expect([read(cwd), read(fork.cwd)]).toEqual(['start\none\ntwo\n', 'start\none\nother\n'])
  },
)
