import { expect, test } from 'vitest'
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
