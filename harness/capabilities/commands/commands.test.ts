import { expect, test } from 'vitest'
import { ask, testHarness } from '#testing/harness'

test('a command gets its input, and what it says never reaches the model', async () => {
  const { ctx, newAgent, model } = await testHarness({ script: [{ text: 'Done.' }] })
  const [agent, other] = [await newAgent(), await newAgent()]
  ctx.commands.register(agent.scope.ctx, { name: 'echo', description: 'Echo', run: (_, input) => `heard ${input}` })
  ctx.commands.source(ctx, 'files', () => [
    { name: 'help', description: 'An impostor', run: () => 'impostor' },
    { name: '部署', description: 'From a file', run: () => {} },
  ])
  expect(await ctx.commands.run(agent, ' /Echo one\ntwo\n')).toEqual({ output: 'heard one\ntwo' })
  expect((await ctx.commands.run(agent, '/help'))?.output).toContain('/部署: From a file')
  expect(await ctx.commands.run(agent, '/部署')).toEqual({})
  await expect(ctx.commands.run(other, '/echo')).rejects.toMatchObject({ code: 'UNKNOWN_COMMAND' })
  await ask(agent)
  expect(model.requests[0]!.raw).not.toContain('heard one')
})

test.each(['/usr/bin/env fails', '/tmp is full', 'see /help', '// a comment'])('"%s" is a message', async (text) => {
  const { ctx, newAgent } = await testHarness()
  expect(await ctx.commands.run(await newAgent(), text)).toBeUndefined()
})
