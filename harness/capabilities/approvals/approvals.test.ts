import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import http from 'node:http'
import type { AddressInfo } from 'node:net'
import path from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import type { ApprovalAnswer, ApprovalDetails, PendingRequest } from '#api/approvals'
import type { Agent } from '#core/agent/agent'
import { callTool } from '#testing/call-tool'
import { ask, eventsOf, testClient, testHarness, toolResults } from '#testing/harness'
import { writeFiles } from '#testing/scratch'
import { call } from '#testing/scripted-model'

async function attended(options: Parameters<typeof testHarness>[0] = {}) {
  const harness = await testHarness({ profile: 'web', ...options })
  const { ctx, scratch } = harness
  const client = testClient(ctx)
  const pending = (count = 1) =>
    vi.waitUntil(() => ctx.person.pending().length === count && ctx.person.pending(), { timeout: 10_000, interval: 5 })
  async function answered(agent: Agent, tool: string, input: object, answer: ApprovalAnswer) {
    const result = callTool(ctx, agent, tool, input)
    const [request] = await pending()
    await client.call('requests.answer', { id: request!.id, answer })
    return { ...(await result), details: request!.details as ApprovalDetails }
  }
  const outside = (name: string) => path.join(scratch.root, name)
  const writing = (name: string) => ({ path: outside(name), content: crypto.randomUUID(), access_reason: 'To test.' })
  return { ...harness, client, pending, answered, outside, writing, agent: await harness.newAgent() }
}

const refuse = { allow: false } as const
const online = (command: string) => ({ command, request: { network: true, reason: 'To test.' } })

test('with no one there, the answer is no, and the model is told that no one was asked', async () => {
  const { newAgent } = await testHarness({ script: [call('bash', online('true')), { text: 'Done.' }] })
  const agent = await newAgent()
  await ask(agent)
  expect(toolResults(agent)).toEqual([{ errorCode: 'DENIED', text: expect.stringContaining('no one was asked') }])
  expect(eventsOf(agent, 'approval/decided')).toMatchObject([{ allowed: false, by: 'no-one' }])
})

test('once opens one path for one call, and a refusal carries the comment', async () => {
  const { ctx, agent, answered, writing, outside } = await attended()
  const plain = { path: outside('a'), content: 'x' }
  expect((await callTool(ctx, agent, 'write', plain)).text).toMatch(/outside the workspace.*access_reason/)
  const allowed = await answered(agent, 'write', writing('a'), { allow: 'once' })
  expect(allowed.details.needs).toEqual([{ kind: 'path', path: outside('a'), access: 'write', reason: 'To test.' }])
  expect(existsSync(outside('a'))).toBe(true)
  expect((await callTool(ctx, agent, 'write', plain)).errorCode).toBe('SANDBOX_DENIED')
  const refused = await answered(agent, 'write', writing('b'), { allow: false, comment: 'Use the project.' })
  expect(refused).toMatchObject({ errorCode: 'DENIED', text: expect.stringContaining('Use the project.') })
  expect(existsSync(outside('b'))).toBe(false)
  expect(eventsOf(agent, 'approval/decided')).toMatchObject([
    { allowed: true, by: 'person', scope: 'once' },
    { allowed: false, by: 'person', comment: 'Use the project.' },
  ])
})

test('an allowed command really has the network, and the next has not', async () => {
  const server = http.createServer((_, response) => response.end('reached')).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => void server.close())
  const { ctx, agent, answered } = await attended()
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const command = `node -e "fetch('${url}').then(r => r.text()).then(console.log, () => console.log('cut off'))"`
  expect((await answered(agent, 'bash', online(command), { allow: 'once' })).text).toBe('reached')
  expect((await callTool(ctx, agent, 'bash', { command })).text).toContain('cut off')
})

test('an approved change to a protected file is made, and Bridle’s home cannot be asked for', async () => {
  const { ctx, agent, answered, cwd, scratch } = await attended({ homeFiles: { secret: 'key' } })
  await answered(agent, 'write', { path: '.mcp.json', content: '{}', access_reason: 'Asked to.' }, { allow: 'once' })
  await callTool(ctx, agent, 'bash', { command: 'echo' })
  expect(readFileSync(path.join(cwd, '.mcp.json'), 'utf8')).toBe('{}')
  const home = await callTool(ctx, agent, 'read', { path: path.join(scratch.home, 'secret'), access_reason: 'Please.' })
  expect(home.text).toContain('cannot be allowed')
})

test('a session rule serves its tree, survives a resume, and can be revoked', async () => {
  const { ctx, client, cwd, agent, answered, writing, newAgent } = await attended()
  const bare = () => ({ ...writing('a'), access_reason: undefined })
  const child = await ctx.agents.create({ cwd, parentId: agent.id })
  await answered(child, 'write', writing('a'), { allow: 'session' })
  await child.dispose()
  await agent.dispose()
  const resumed = await ctx.agents.resume(agent.id)
  await callTool(ctx, resumed, 'read', bare())
  expect((await callTool(ctx, resumed, 'write', bare())).errorCode).toBeUndefined()
  expect((await callTool(ctx, await newAgent(), 'write', bare())).errorCode).toBe('SANDBOX_DENIED')
  const [kept] = await client.call('rules.list', {})
  await client.call('rules.revoke', { id: kept!.id })
  expect((await callTool(ctx, resumed, 'write', bare())).errorCode).toBe('SANDBOX_DENIED')
})

test('a project rule holds in another process, for that project and that command alone', async () => {
  const { agent, answered, scratch, client } = await attended()
  await answered(agent, 'bash', online('git status'), { allow: 'project' })
  const { ctx, newAgent } = await testHarness({ scratch })
  const isDenied = async (who: Agent, command: string) =>
    (await callTool(ctx, who, 'bash', online(command))).errorCode === 'DENIED'
  const other = await newAgent()
  expect(await isDenied(other, 'git status --short')).toBe(false)
  expect(await isDenied(other, 'git status && echo more')).toBe(true)
  writeFiles(scratch.root, { 'elsewhere/file': '' })
  expect(await isDenied(await ctx.agents.create({ cwd: path.join(scratch.root, 'elsewhere') }), 'git status')).toBe(
    true,
  )
  await client.call('rules.revoke', { id: (await client.call('rules.list', {}))[0]!.id })
  expect(await isDenied(other, 'git status')).toBe(true)
  expect(eventsOf(other, 'approval/decided').map(({ by }) => by)).toEqual(['rule', 'no-one', 'no-one'])
})

test('the inbox names who asks, reaches a late client, and a new rule settles what it covers', async () => {
  const { ctx, cwd, agent, client, pending } = await attended()
  const child = await ctx.agents.create({ cwd, parentId: agent.id })
  const first = callTool(ctx, agent, 'bash', online('echo hi'))
  await pending()
  const second = callTool(ctx, child, 'bash', online('echo hi'))
  await pending(2)
  const seen = await new Promise<PendingRequest[]>((resolve) =>
    testClient(ctx).subscribe('requests.watch', {}, resolve, () => {}),
  )
  expect(seen.map(({ lineage }) => lineage)).toEqual([[agent.id], [agent.id, child.id]])
  const { id } = seen[0]!
  await expect(client.call('requests.answer', { id, answer: 'yes' })).rejects.toMatchObject({ code: 'BAD_INPUT' })
  await client.call('requests.answer', { id, answer: { allow: 'session' } })
  expect([(await first).text, (await second).text]).toEqual(['hi', 'hi'])
  await expect(client.call('requests.answer', { id, answer: refuse })).rejects.toMatchObject({ code: 'NO_REQUEST' })
})

test('stopping the agent withdraws its request', async () => {
  const { ctx, agent, pending } = await attended({ script: [call('bash', online('true'))] })
  const turn = ask(agent)
  await pending()
  agent.cancel()
  expect(await turn).toEqual({ outcome: 'cancelled' })
  expect(ctx.person.pending()).toEqual([])
  expect(eventsOf(agent, 'approval/decided')).toMatchObject([{ allowed: false, by: 'stop' }])
})

test('presets pair a mode with a policy, which subagents follow', async () => {
  const { ctx, cwd, client, agent, answered } = await attended({ files: { a: 'x' } })
  const child = await ctx.agents.create({ cwd, parentId: agent.id })
  await client.call('permissions.set', { id: agent.id, preset: 'careful' })
  expect((await callTool(ctx, child, 'read', { path: 'a' })).errorCode).toBeUndefined()
  expect((await answered(child, 'write', { path: 'b', content: '' }, refuse)).errorCode).toBe('DENIED')
  expect((await answered(child, 'bash', { command: 'true' }, refuse)).errorCode).toBe('DENIED')
  await client.call('permissions.set', { id: agent.id, preset: 'unattended' })
  expect((await callTool(ctx, child, 'bash', online('true'))).text).toContain('set never to ask')
  await client.call('permissions.set', { id: agent.id, preset: 'read-only' })
  expect((await callTool(ctx, child, 'write', { path: 'b', content: '' })).errorCode).toBe('SANDBOX_DENIED')
  await expect(client.call('permissions.set', { id: child.id, preset: 'full-access' })).rejects.toThrow('subagent')
})

test('a fork from an earlier point does not bring back rights that were taken away since', async () => {
  const { ctx, newAgent } = await testHarness()
  const agent = await newAgent()
  ctx.sandbox.setMode(agent, 'danger-full-access')
  const { length } = agent.session.events
  ctx.sandbox.setMode(agent, 'read-only')
  agent.session.append('approval/rule-revoked', { id: 'earlier' })
  const session = ctx.sessions.fork(agent.id, length)
  session.close()
  const fork = await ctx.agents.resume(session.id)
  expect(ctx.sandbox.mode(fork)).toBe('read-only')
  expect(eventsOf(fork, 'approval/rule-revoked')).toEqual([{ id: 'earlier' }])
})

test('a forked subagent does not list the rules of its parent a second time', async () => {
  const { ctx, newAgent } = await testHarness()
  const parent = await newAgent()
  parent.session.append('approval/rule-added', { id: 'net', rule: { need: { kind: 'network' } } })
  const fork = ctx.sessions.fork(parent.id, Infinity, { parentId: parent.id })
  fork.close()
  await ctx.agents.resume(fork.id)
  expect(ctx.approvals.rules()).toMatchObject([{ sessionId: parent.id }])
})
