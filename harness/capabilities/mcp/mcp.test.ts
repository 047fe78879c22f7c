import { existsSync } from 'node:fs'
import path from 'node:path'
import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { callTool } from '#testing/call-tool'
import { ask, eventsOf, testHarness, toolResults } from '#testing/harness'
import { startBridle } from '#testing/launch'
import { everything, mcpJson, odd } from '#testing/mcp'
import { scratchEnv, writeFiles } from '#testing/scratch'
import { call, type WireRequest } from '#testing/scripted-model'
import { legalNames, serverPrefixes } from './providers/names.ts'

const done = { text: 'Done.' }
const patient = [{ id: 'mcp', config: { graceSeconds: 60 } }]
const listed = ({ tools }: WireRequest) =>
  tools!.map((tool) => tool.function.name).filter((name) => name.startsWith('mcp'))
const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 20_000 })
const expectGone = (pid: string) => eventually(() => expect(() => process.kill(Number(pid), 0)).toThrow('ESRCH'))

/** An agent that has had one turn with these servers at home. */
async function withServers(servers: object, options: Parameters<typeof testHarness>[0] = {}) {
  const harness = await testHarness({
    homeFiles: { 'mcp.json': mcpJson(servers) },
    patch: patient,
    script: () => done,
    ...options,
  })
  const agent = await harness.newAgent()
  await ask(agent)
  const status = async (name: string) => (await harness.ctx.mcp.server(agent, name)).status()
  return { ...harness, agent, status, run: (name: string, input = {}) => callTool(harness.ctx, agent, name, input) }
}

test('with nothing configured, a request says nothing of MCP', async () => {
  const { model } = await withServers({}, { homeFiles: {} })
  expect(model.requests[0]!.raw).not.toMatch(/mcp/i)
})

test('variables are filled in, and a server gets only the secrets that it is given', async () => {
  const env = { GIVEN: '${A_TOKEN}', OTHER: '${NONE:-fallback}', LEFT: '${NONE}', PORT: 80 }
  const { run, status } = await withServers({ all: { ...everything, env } }, { env: { A_TOKEN: 'given' } })
  const seen = JSON.parse((await run('mcp__all__get-env')).text)
  expect(seen).toMatchObject({ GIVEN: 'given', OTHER: 'fallback', LEFT: '${NONE}', PORT: '80' })
  expect(seen.A_TOKEN ?? seen.DEEPSEEK_API_KEY).toBeUndefined()
  expect((await status('all')).warnings).toEqual(['The variable NONE is not set.'])
})

test('a tool that may change things asks in a read-only sandbox or a careful session, and plan mode refuses it', async () => {
  const { ctx, agent, run } = await withServers({ all: everything })
  const codes = async () => [
    (await run('mcp__all__echo', { message: 'x' })).errorCode,
    (await run('mcp__all__toggle-subscriber-updates')).errorCode,
  ]
  for (const preset of ['read-only', 'careful'] as const) {
    ctx.approvals.setPreset(agent, preset)
    expect(await codes()).toEqual([undefined, 'DENIED'])
  }
  ctx.approvals.setPreset(agent, 'standard')
  expect(await codes()).toEqual([undefined, undefined])
  await ctx.commands.run(agent, '/plan')
  expect(await codes()).toEqual([undefined, 'DENIED'])
})

test("a project's server runs only while it is trusted, and its tools ask", async () => {
  const marker = { command: process.execPath, args: ['-e', 'fs.writeFileSync("ran", "")'] }
  const { ctx, agent, run, status, cwd } = await withServers(
    {},
    { files: { '.mcp.json': mcpJson({ odd: odd(), marker }) } },
  )
  await (await ctx.mcp.server(agent, 'marker')).restart()
  expect((await status('odd')).state).toBe('untrusted')
  expect(existsSync(path.join(cwd, 'ran'))).toBe(false)

  ctx.trust.grant(cwd, ctx.trust.status(cwd).digest)
  await ask(agent)
  expect(existsSync(path.join(cwd, 'ran'))).toBe(true)
  expect((await run('mcp__odd__pid')).errorCode).toBe('DENIED')
  ctx.approvals.allowInAdvance([{ need: { kind: 'call' }, tool: 'mcp__odd__pid' }])
  const { text: pid } = await run('mcp__odd__pid')
  ctx.trust.revoke(cwd)
  await expectGone(pid)
  expect((await run('mcp__odd__pid')).errorCode).toBe('MCP_FAILED')
})

test('a server from home starts in the project only once that is trusted', async () => {
  const script = 'console.error(process.cwd(), process.argv[1])'
  const { ctx, agent, status, cwd, scratch } = await withServers({
    own: { command: process.execPath, args: ['-e', script, '.'] },
  })
  expect((await status('own')).log).toBe(`${path.join(scratch.home, 'mcp')} ${cwd}`)
  ctx.trust.grantForNow(cwd)
  await ask(agent)
  expect((await status('own')).log).toBe(`${cwd} .`)
})

test('a program can call a tool, and gets its structured result', async () => {
  const code = `return (await tools['mcp__all__get-structured-content']({ location: 'Chicago' })).structuredContent.humidity`
  const { newAgent } = await withServers({ all: everything }, { script: [done, call('run_code', { code }), done] })
  const agent = await newAgent('code')
  await ask(agent)
  expect(toolResults(agent)).toEqual([{ text: expect.stringMatching(/^\D*\d+$/), errorCode: undefined }])
})

test('an odd schema costs only its own tool, and odd names still reach theirs', async () => {
  const { model, run, status } = await withServers({ 'my server': odd() })
  const names = listed(model.requests[0]!)
  expect(names).toHaveLength(7)
  const results = await Promise.all(names.filter((name) => /a_b|long/.test(name)).map((name) => run(name)))
  expect(results.map(({ text }) => text).sort()).toEqual(['ran a.b', 'ran a_b', `ran ${'long'.repeat(30)}`])
  expect((await run('mcp__my_server__choice')).text).toBe('ran choice')
  expect((await status('my server')).warnings[0]).toMatch(/^The tool array is left out/)
})

test('any names become legal and unique', async () => {
  const names = fc.uniqueArray(
    fc.string({ unit: fc.constantFrom('a', '_', '.', ' ', 'é', 'x'.repeat(20)), maxLength: 5 }),
  )
  const property = fc.property(names, names, (servers, tools) => {
    const all = [...serverPrefixes(servers).values()].flatMap((prefix) =>
      Array.from(legalNames(tools, 64 - prefix.length).values(), (name) => prefix + name),
    )
    expect(new Set(all).size).toBe(servers.length * tools.length)
    expect(all.filter((name) => !/^[\w-]{1,64}$/.test(name))).toEqual([])
  })
  await fc.assert(property, { seed: 1, numRuns: 300 })
})

test('agents share a server; a crash or a hang shows, and the next call starts it again; it ends on quit', async () => {
  const { ctx, run, status, newAgent, dispose } = await withServers({ odd: { ...odd(), timeout: 2000 } })
  const other = await newAgent()
  await ask(other)
  const { text: first } = await run('mcp__odd__pid')
  expect((await callTool(ctx, other, 'mcp__odd__pid', {})).text).toBe(first)
  await other.dispose()

  expect((await run('mcp__odd__crash')).text).toMatch(/exited with code 3/)
  expect(await status('odd')).toMatchObject({ state: 'failed', log: 'Out of cheese' })
  const { text: second } = await run('mcp__odd__pid')
  expect((await run('mcp__odd__hang')).text).toMatch(/did not answer/)
  expect((await status('odd')).state).toBe('failed')
  await expectGone(second)
  const { text: third } = await run('mcp__odd__pid')
  await dispose()
  await expectGone(third)
})

test('a turn goes on without a server that is hung, missing or badly written', async () => {
  const hung = { command: process.execPath, args: ['-e', 'setInterval(() => {}, 1000)'] }
  const servers = {
    hung,
    missing: { command: 'no-such-program' },
    bad: { args: 'x' },
    off: { ...hung, disabled: true },
  }
  const { model, status } = await withServers(servers, { patch: [{ id: 'mcp', config: { graceSeconds: 0.1 } }] })
  expect(model.requests[0]!.raw).toContain('not available (Starting)')
  await eventually(async () => expect((await status('missing')).error).toMatch(/no-such-program/))
  expect((await status('bad')).error).toMatch(/mcp.json: args/)
  expect((await status('off')).state).toBe('off')
})

test('changed and large catalogues are reached on demand, under their own names, with one tool list', async () => {
  const through = (name: string) => call('use_tool', { name, arguments: {} })
  const script = [
    done,
    through('mcp__odd__grown'),
    through('mcp__big__item7'),
    call('mcp_search', { query: 'item1234' }),
    through('mcp__huge__item1234'),
    done,
  ]
  const { agent, model, run, status } = await withServers({ odd: odd(), big: odd(100), huge: odd(2000) }, { script })
  await run('mcp__odd__grow')
  await eventually(async () => expect((await status('odd')).tools).toContain('mcp__odd__grown'))
  await ask(agent)
  expect(toolResults(agent).map(({ text }) => text)).toEqual([
    'ran grown',
    'ran item7',
    expect.stringContaining('item1234'),
    'ran item1234',
  ])
  expect(eventsOf(agent, 'tool/call').at(-1)!.name).toBe('mcp__huge__item1234')
  expect(eventsOf(agent, 'request/header')).toHaveLength(1)
  expect(model.requests[0]!.raw).toContain('mcp__big__item7')
  expect(model.requests[0]!.raw).not.toContain('mcp__huge')
})

test("Claude Code's and Codex's servers at home are used, and a broken file is named without its keys", async () => {
  const { ctx, scratch, cwd } = await testHarness({ homeFiles: { 'mcp.json': '{"key": sk-secret}' } })
  writeFiles(scratch.user, {
    '.claude.json': `\uFEFF${JSON.stringify({ mcpServers: { a: { command: 'a' } }, projects: { [cwd.replaceAll('\\', '/')]: { mcpServers: { b: { command: 'b' } } } } })}`,
    '.codex/config.toml': 'model = "x"\r\n[mcp_servers.c]\r\ncommand = "c"\r\nargs = ["1"]\r\nenabled = false\r\n',
  })
  const statuses = (await ctx.mcp.servers({ cwd })).map((server) => server.status())
  expect(statuses.map(({ name, state }) => `${name} ${state}`)).toEqual([
    'a stopped',
    'b stopped',
    'c off',
    'mcp.json failed',
  ])
  expect(statuses[3]!.error).not.toContain('secret')
})

test('an attached server is for one agent, and ends with it', async () => {
  const { ctx, agent, run, newAgent, model } = await withServers({})
  await ctx.mcp.attach(agent, { odd: odd() })
  await ask(agent)
  await ask(await newAgent())
  expect(listed(model.requests.at(-1)!)).toEqual([])
  const { text: pid } = await run('mcp__odd__pid')
  await agent.dispose()
  await expectGone(pid)
})

test('a server dies when Bridle is killed', async () => {
  const script = [call('mcp__odd__pid'), { hold: new Promise(() => {}) }]
  const { scratch, model, cwd } = await testHarness({
    homeFiles: { 'mcp.json': mcpJson({ odd: odd() }), 'patch.yml': JSON.stringify(patient) },
    script,
  })
  const { child } = startBridle(['run', 'Go.'], scratchEnv(scratch, model.url), cwd)
  await eventually(() => expect(model.requests).toHaveLength(2))
  const pid = model.requests[1]!.messages.at(-1)!.content
  process.kill(Number(pid), 0)
  child.kill('SIGKILL')
  await expectGone(pid)
})
