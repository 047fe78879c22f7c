import { expect, test } from 'vitest'
import { callTool } from '#testing/call-tool'
import { ask, testHarness } from '#testing/harness'
import { call } from '#testing/scripted-model'

test('a fork of a working agent leaves out the reply whose call is running, and can go on', async () => {
  const script = [call('glob', { pattern: '*' }), { text: 'Done.' }, { text: 'Done too.' }]
  const { ctx, newAgent } = await testHarness({ script })
  const agent = await newAgent()
  let forkId = ''
  ctx.on('tools/execute', (_, next) => {
    const fork = ctx.sessions.fork(agent.id)
    forkId = fork.id
    fork.close()
    return next()
  })
  await ask(agent, 'List the files')
  const fork = await ctx.agents.resume(forkId)
  expect(fork.session.history.at(-1)).toMatchObject({ content: [{ text: 'List the files' }] })
  expect(await ask(fork)).toEqual({ outcome: 'completed' })
})

test('a fork and a subagent read the output that the original spilled, and a stranger does not', async () => {
  const { ctx, newAgent, cwd } = await testHarness()
  const agent = await newAgent()
  const [spilled] = /\S+output-\w+\.log/.exec((await callTool(ctx, agent, 'bash', { command: 'seq 20000' })).text)!
  const fork = ctx.sessions.fork(agent.id)
  fork.close()
  for (const heir of [await ctx.agents.resume(fork.id), await ctx.agents.create({ cwd, parentId: agent.id })]) {
    expect((await callTool(ctx, heir, 'read', { path: spilled, offset: 9999, limit: 1 })).text).toContain('9999')
    const { text } = await callTool(ctx, heir, 'bash', { command: `(: > ${spilled}) 2>&-; wc -l < ${spilled}` })
    expect(text).toContain('20000')
  }
  expect((await callTool(ctx, await newAgent(), 'read', { path: spilled })).errorCode).toBe('SANDBOX_DENIED')
})
