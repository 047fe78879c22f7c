import { expect, test } from 'vitest'
import { ask, testHarness } from '#testing/harness'

const section = (id: string, config: object) => ({ id, plugin: 'prompt-section', config })

test('sections are ordered and their variables filled', async () => {
  const patch = [
    section('last', { order: 999, text: 'In {{ cwd }}.' }),
    section('first', { order: -5, text: 'First.' }),
  ]
  const { ctx, newAgent, cwd } = await testHarness({ patch })
  const paragraphs = ctx.prompt.assemble(await newAgent()).split('\n\n')
  expect([paragraphs[0], paragraphs.at(-1)]).toEqual(['First.', `In ${cwd}.`])
})

test('a complete section is the whole prompt', async () => {
  const { ctx, newAgent } = await testHarness({ patch: [section('only', { text: 'Only this.', complete: true })] })
  expect(ctx.prompt.assemble(await newAgent())).toBe('Only this.')
})

test('an unknown variable fails the turn before anything is sent', async () => {
  const { newAgent, model } = await testHarness({ patch: [section('typo', { text: '{{cdw}}' })] })
  const end = await ask(await newAgent())
  expect(end?.error).toEqual({ code: 'UNKNOWN_VARIABLE', message: expect.stringContaining('"typo" uses {{cdw}}') })
  expect(model.requests).toEqual([])
})

test('context is sent when it changes, and only then', async () => {
  const { ctx, newAgent, model } = await testHarness({ script: () => ({ text: 'Hi' }) })
  const agent = await newAgent()
  let text = ''
  ctx.prompt.context(ctx, 'weather', () => [{ key: 'weather', label: 'Weather', text }])
  for (text of ['Weather: rain', 'Weather: rain', 'Weather: sun', 'Weather: rain']) await ask(agent)
  expect(model.requests.at(-1)!.raw.match(/Weather: \w+/g)).toEqual(['Weather: rain', 'Weather: sun', 'Weather: rain'])
})
