import { expect, test } from 'vitest'
import { ask, eventsOf, testHarness, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'
import { probeTool } from '#testing/tools'

test('a late tool is announced and called as itself, while each request extends the last', async () => {
  const done = { text: 'Done.' }
  const use = call('use_tool', { name: 'late', arguments: {} })
  const { ctx, newAgent, model } = await testHarness({ script: [done, use, done, use, done, done] })
  const agent = await newAgent()
  await ask(agent)
  const remove = ctx.tools.register(
    ctx,
    probeTool('late', () => 'It ran.'),
  )
  await ask(agent)
  ctx.tools.guard(ctx, ({ tool }) => (tool.name === 'late' ? 'Guarded.' : undefined))
  await ask(agent)
  await remove()
  await ask(agent)

  expect(toolResults(agent).map(({ text }) => text)).toEqual(['It ran.', 'Guarded.'])
  expect(eventsOf(agent, 'tool/call')[0]).toMatchObject({ name: 'late', arguments: '{}' })
  expect(eventsOf(agent, 'request/header')).toHaveLength(1)
  const notes = model.requests.at(-1)!.messages.filter(({ role, content }) => role === 'user' && /tools/.test(content))
  expect(notes.map(({ content }) => content)).toEqual([
    expect.stringContaining('## late'),
    expect.stringContaining('again exactly those'),
  ])
})

test('a deferred tool is listed by name, and described on request', async () => {
  const script = [call('use_tool', { name: 'rare' }), call('use_tool', { name: 'nothing' }), { text: 'Done.' }]
  const { ctx, newAgent, model } = await testHarness({ script })
  const parameters = { type: 'object', properties: { colour: { type: 'string' } } }
  ctx.tools.register(ctx, {
    ...probeTool('rare', () => ''),
    description: 'Paints.\nSlowly.',
    deferred: true,
    parameters,
  })
  const agent = await newAgent()
  await ask(agent)
  expect(model.requests[0]!.raw).toContain('- rare: Paints.')
  expect(model.requests[0]!.raw).not.toMatch(/colour|Slowly/)
  expect(toolResults(agent)).toMatchObject([
    { text: expect.stringMatching(/Slowly[^]*colour/) },
    { errorCode: 'UNKNOWN_TOOL' },
  ])
})
