import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import path from 'node:path'
import { Readable, Writable } from 'node:stream'
import { pathToFileURL } from 'node:url'
import * as acp from '@agentclientprotocol/sdk'
import { expect, onTestFinished, test, vi } from 'vitest'
import { cliWorld, never } from '#testing/cli'
import { endProcess, startBridle } from '#testing/launch'
import { BRIDLE_BIN, ROOT } from '#testing/programs'
import { writeFiles } from '#testing/scratch'
import { call } from '#testing/scripted-model'

/** The SDK's own client, on the built CLI. `picks` are the names of the options to choose, in order. */
async function editor(
  { env, cwd }: Awaited<ReturnType<typeof cliWorld>>,
  picks: string[] = [],
  clientCapabilities = {},
) {
  const child = spawn(process.execPath, [BRIDLE_BIN, 'acp'], { env, stdio: ['pipe', 'pipe', 'inherit'] })
  onTestFinished(() => endProcess(child, 'SIGTERM'))
  const updates: acp.SessionUpdate[] = []
  const asked: acp.RequestPermissionRequest[] = []
  const { agent } = acp
    .client({ name: 'test' })
    .onNotification('session/update', ({ params }) => void updates.push(params.update))
    .onRequest('session/request_permission', async ({ params, signal }) => {
      const pick = picks[asked.push(params) - 1]
      if (!pick) return once(signal, 'abort').then(() => ({ outcome: { outcome: 'cancelled' } }))
      return { outcome: { outcome: 'selected', optionId: params.options.find(({ name }) => name === pick)!.optionId } }
    })
    .onRequest('elicitation/create', () => ({ action: 'accept', content: { answer: 'Mauve' } }))
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)))
  await agent.request('initialize', { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities })
  const start = async (mcpServers: acp.McpServer[] = []) =>
    (await agent.request('session/new', { cwd, mcpServers })).sessionId
  const prompt = async (sessionId: string, text: string, ...more: acp.ContentBlock[]) =>
    (await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }, ...more] })).stopReason
  const of = (kind: string) => updates.filter(({ sessionUpdate }) => sessionUpdate === kind)
  const text = (kind: string) => of(kind).map((update) => update.content.text)
  return { child, agent, asked, start, prompt, of, text }
}

test('a turn streams, and a later process lists, replays and continues it', async () => {
  const world = await cliWorld([
    { reasoning: 'Hmm', ...call('write', { path: 'a.txt', content: 'A\n' }) },
    { text: 'Written.', piece: 4 },
    { text: 'Again.' },
  ])
  const { cwd, model } = world
  writeFiles(cwd, { 'my notes.md': 'linked words' })
  const first = await editor(world)
  const id = await first.start()
  const link = { type: 'resource_link', name: 'notes', uri: pathToFileURL(path.join(cwd, 'my notes.md')).href } as const
  const unsaved = { type: 'resource', resource: { uri: 'untitled:1', text: 'unsaved words' } } as const
  expect(await first.prompt(id, 'Write it', link, unsaved)).toBe('end_turn')
  expect(model.requests[0]!.raw).toContain('linked words')
  expect(model.requests[0]!.raw).toContain('unsaved words')
  expect(first.text('agent_message_chunk').join('')).toBe('Written.')
  expect(first.of('tool_call')).toMatchObject([{ kind: 'edit', title: 'write a.txt', rawInput: { path: 'a.txt' } }])
  const done = {
    status: 'completed',
    content: [{ type: 'diff', path: path.join(cwd, 'a.txt'), oldText: null, newText: 'A\n' }],
  }
  expect(first.of('tool_call_update')).toMatchObject([{ status: 'in_progress' }, done])
  expect(JSON.stringify(first.of('available_commands_update'))).toContain('"compact"')
  first.child.stdin.end()
  expect(await once(first.child, 'exit')).toEqual([0, null])

  const second = await editor(world)
  expect((await second.agent.request('session/list', { cwd })).sessions).toMatchObject([{ sessionId: id, cwd }])
  await second.agent.request('session/load', { sessionId: id, cwd, mcpServers: [] })
  expect(second.text('user_message_chunk')).toEqual([expect.stringContaining('Write it')])
  expect([second.text('agent_thought_chunk'), second.text('agent_message_chunk')]).toEqual([['Hmm'], ['Written.']])
  expect(second.of('tool_call_update')).toMatchObject([done])
  expect(await second.prompt(id, 'More')).toBe('end_turn')
  expect(model.requests[2]!.raw).toContain('Written.')
})

test('permission requests allow, refuse and last, for subagents too', async () => {
  const touch = (name: string) => call('bash', { command: `touch ${name}` })
  const world = await cliWorld([
    touch('refused'),
    call('subagent', { prompt: 'Help', context: 'fresh' }),
    touch('child'),
    { text: 'Helped' },
    touch('child'),
    call('ask', { questions: [{ question: 'Colour?', options: ['Red', 'Blue'] }] }),
    { text: 'Done' },
  ])
  const { agent, start, prompt, asked, of } = await editor(world, ['Refuse', 'Allow for this session', 'Blue'])
  const sessionId = await start()
  await agent.request('session/set_mode', { sessionId, modeId: 'careful' })
  expect(await prompt(sessionId, 'Go')).toBe('end_turn')
  expect(of('current_mode_update').at(-1)).toMatchObject({ currentModeId: 'careful' })
  expect(asked.map(({ toolCall }) => toolCall.title)).toEqual([
    'bash touch refused',
    'Subagent: bash touch child',
    'Colour?',
  ])
  expect(asked.every((request) => request.sessionId === sessionId)).toBe(true)
  expect(['refused', 'child'].map((name) => existsSync(path.join(world.cwd, name)))).toEqual([false, true])
  expect(world.model.requests.at(-1)!.raw).toContain('A: Blue')
})

test('cancel stops a stream and an open request, and failures carry their reason', async () => {
  const world = await cliWorld([
    { text: 'Slow', hold: never },
    call('bash', { command: 'touch never' }),
    { status: 400, body: { error: { message: 'No good' } } },
    call('ask', { questions: [{ question: 'Colour?' }] }),
    { text: 'Long', finish: 'length' },
  ])
  const { agent, start, prompt, asked, text } = await editor(world, [], { elicitation: { form: {} } })
  const sessionId = await start()
  await agent.request('session/set_mode', { sessionId, modeId: 'careful' })
  for (const isUnderWay of [() => text('agent_message_chunk').length, () => asked.length]) {
    const turn = prompt(sessionId, 'Go')
    await vi.waitUntil(isUnderWay, 30_000)
    await agent.notify('session/cancel', { sessionId })
    expect(await turn).toBe('cancelled')
  }
  expect(existsSync(path.join(world.cwd, 'never'))).toBe(false)
  expect(text('agent_message_chunk')).toEqual(['Slow'])
  await expect(prompt(sessionId, 'Go')).rejects.toThrow('No good')
  expect(await prompt(sessionId, '/help')).toBe('end_turn')
  expect(await prompt(sessionId, 'Go')).toBe('max_tokens')
  expect(world.model.requests.at(-1)!.raw).toContain('A: Mauve')
  await expect(
    agent.request('session/load', { sessionId: 'nope', cwd: world.cwd, mcpServers: [] }),
  ).rejects.toMatchObject({ code: -32002 })
  await expect(agent.request('session/new', { cwd: 'here', mcpServers: [] })).rejects.toThrow('absolute')
  await agent.request('session/close', { sessionId })
  await expect(prompt(sessionId, 'Go')).rejects.toThrow('not open')
})

test('the editor’s MCP servers reach its session, with their environment as it is', async () => {
  const world = await cliWorld([call('mcp__editor__get-env'), { text: 'Done' }])
  const { start, prompt, text } = await editor(world)
  const args = [path.join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js')]
  const id = await start([
    { name: 'editor', command: process.execPath, args, env: [{ name: 'MARK', value: 'a ${HOME} b' }] },
  ])
  // A turn waits only a few seconds for a server.
  await vi.waitFor(async () => {
    await prompt(id, '/mcp')
    expect(text('agent_message_chunk').at(-1)).toMatch(/\d+ tools/)
  }, 30_000)
  await prompt(id, 'Go')
  expect(world.model.requests[1]!.messages.at(-1)!.content).toContain('a ${HOME} b')
})

test('a session that is never used is neither listed nor kept', async () => {
  const world = await cliWorld([{ text: 'Done.' }])
  const { agent, child, start, prompt } = await editor(world)
  const [closed, , used] = [await start(), await start(), await start()]
  await prompt(used, 'Go')
  expect((await agent.request('session/list', {})).sessions).toMatchObject([{ sessionId: used }])
  await agent.request('session/close', { sessionId: closed })
  child.stdin.end()
  await once(child, 'exit')
  const { stdout } = await startBridle(['sessions', 'list'], world.env, world.cwd).done
  expect(stdout.trim().split('\n')).toEqual([expect.stringContaining(used)])
})
