import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { textOf } from '#core/llm/messages'
import { callTool } from '#testing/call-tool'
import { ask, testHarness, toolResults } from '#testing/harness'
import { everything, mcpJson, startEverything, startGuard } from '#testing/mcp'
import { call, type Script } from '#testing/scripted-model'

let remote: Awaited<ReturnType<typeof startEverything>>
beforeAll(async () => void (remote = await startEverything()), 60_000)
afterAll(() => remote.stop())

async function withServer(all: object, script: Script = () => ({ text: 'Done.' })) {
  const patch = [{ id: 'mcp', config: { graceSeconds: 60 } }]
  const harness = await testHarness({ homeFiles: { 'mcp.json': mcpJson({ all }) }, patch, script })
  const agent = await harness.newAgent()
  await ask(agent)
  const echo = async () => (await callTool(harness.ctx, agent, 'mcp__all__echo', { message: 'hi' })).text
  return { ...harness, agent, echo, server: await harness.ctx.mcp.server(agent, 'all') }
}

test.each(['stdio', 'http'])('the reference server over %s: tools, images, resources and prompts', async (type) => {
  const { ctx, agent, model, server } = await withServer(type === 'http' ? { type, url: remote.url } : everything, [
    call('mcp__all__get-sum', { a: 2, b: 3 }),
    call('mcp__all__get-sum', { a: 'two' }),
    call('mcp__all__get-tiny-image'),
    call('mcp_resource', { server: 'all' }),
    call('mcp_resource', { server: 'all', uri: 'demo://resource/dynamic/text/1' }),
    { text: 'Done.' },
    { text: 'Sunny.' },
  ])
  expect(server.status()).toMatchObject({ state: 'connected', warnings: [] })
  const sum = model.requests[0]!.tools!.find((tool) => tool.function.name === 'mcp__all__get-sum')!
  expect(sum.function.parameters).toMatchObject({ required: ['a', 'b'] })
  const [added, refused, , resources, resource] = toolResults(agent)
  expect(added!.text).toContain('is 5')
  expect(refused!.errorCode).toBe('MCP_TOOL_ERROR')
  expect(resources!.text).toMatch(/demo:\/\/resource\/static[^]*\{resourceId\}/)
  expect(resource!.text).toContain('Resource 1')
  const image = agent.session.history
    .flatMap(({ content }) => content as { type: string; attachment: string }[])
    .find((block) => block.type === 'image')!
  expect((await ctx.attachments.read(image.attachment)).toString('latin1', 1, 4)).toBe('PNG')

  expect(await ctx.commands.run(agent, '/mcp__all__args-prompt')).toEqual({
    output: expect.stringContaining('needs city'),
  })
  await ctx.commands.run(agent, '/mcp__all__args-prompt Albany New York')
  await agent.idle()
  expect(textOf(agent.session.history.at(-2)!.content)).toContain('Albany, New York')
})

test('a remote server that restarts is joined again, and one that is down says so', async () => {
  const { echo, server } = await withServer({ url: remote.url })
  await remote.stop()
  remote = await startEverything(remote.port)
  expect(await echo()).toBe('Echo: hi')
  await remote.stop()
  expect(await echo()).toMatch(/cannot be reached/)
  expect(server.status().state).toBe('failed')
  remote = await startEverything(remote.port)
  expect(await echo()).toBe('Echo: hi')
})

test('OAuth: sign in, refresh once for many calls, lose the grant, sign out', async () => {
  const guard = await startGuard(remote.port)
  onTestFinished(guard.stop)
  const { ctx, agent, echo, server } = await withServer({ url: guard.url })
  expect(server.status().state).toBe('signed-out')
  async function signIn() {
    const { url, done } = await server.signIn()
    const callback = new URL(url).searchParams.get('redirect_uri')
    expect((await fetch(`${callback}?code=other&state=wrong`)).status).toBe(400)
    await fetch(url)
    await done
  }
  await signIn()
  await ask(agent)
  expect(await echo()).toBe('Echo: hi')
  expect(await ctx.credentials.get(ctx.credentials.names()[0]!)).toContain(guard.state.access)

  guard.state.access = 'expired'
  expect(await Promise.all([echo(), echo(), echo()])).toEqual(Array(3).fill('Echo: hi'))
  expect(guard.state.refreshes).toBe(1)
  expect(JSON.stringify([agent.session.events, server.status()])).not.toContain(guard.state.access)

  Object.assign(guard.state, { access: 'expired', refresh: 'revoked' })
  expect(await echo()).toMatch(/Sign in/)
  await signIn()
  await server.signOut()
  expect([server.status().state, ctx.credentials.names()]).toEqual(['signed-out', []])
})
