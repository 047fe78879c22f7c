import { expect, test } from 'vitest'
import { cast } from '#testing/cast'
import { ask, testClient, testHarness, toolResults } from '#testing/harness'
import { call, type WireRequest } from '#testing/scripted-model'

const toolNames = ({ tools }: WireRequest) => tools!.map((tool) => tool.function.name)

test('the standard preset’s first request stays within 15 KB', async () => {
  const { newAgent, model } = await testHarness({ profile: 'web', script: [{ text: 'Hello.' }] })
  await ask(await newAgent(), 'Hello.')
  expect(toolNames(model.requests[0]!)).toEqual(expect.arrayContaining(['bash', 'edit', 'subagent', 'workflow']))
  expect(Buffer.byteLength(model.requests[0]!.raw)).toBeLessThanOrEqual(15_000)
})

test('presets in one process share no tool, prompt section or listener', async () => {
  const twice = [call('bash', { command: 'kept=yes' }), call('bash', { command: 'echo "[$kept]"' }), { text: 'Done.' }]
  const presets = ['standard', 'code', 'minimal']
  const { newAgent, model } = await testHarness({
    script: cast(Object.fromEntries(presets.map((name) => [name, twice]))),
  })
  const agents = await Promise.all(presets.map(newAgent))
  await Promise.all(agents.map((agent, index) => ask(agent, presets[index])))

  const results = agents.map((agent) => toolResults(agent)[1]!)
  expect(results.map(({ text, errorCode }) => errorCode ?? text)).toEqual(['[]', 'DENIED', '[yes]'])
  const [standard, code, minimal] = presets.map((name) =>
    model.requests.find(({ messages }) => messages.at(-1)!.content === name)!,
  )
  expect(toolNames(standard!).filter((name) => /run_code|str_replace/.test(name))).toEqual([])
  expect([toolNames(code!), toolNames(minimal!)]).toEqual([['run_code'], ['bash', 'str_replace_editor']])
  expect([standard, code, minimal].map((request) => request!.raw.includes('# Programs'))).toEqual([false, true, false])
})

test('a person’s own preset extends a shipped one, and a broken one hides no other', async () => {
  const reviewer = `\uFEFFdescription: Reads only.\r
extends: standard\r
rows:\r
  - { id: workflow, disabled: true }\r
  - { id: role, plugin: prompt-section, config: { order: 10, text: 'Review in {{cwd}}.' } }\r
`
  const homeFiles = { 'presets/reviewer.yaml': reviewer, 'presets/broken.yml': 'rows: [{ id: nope }]' }
  const { ctx, newAgent, model, cwd } = await testHarness({ profile: 'web', homeFiles, script: [{ text: 'Fine.' }] })
  await ask(await newAgent('reviewer'))
  expect(model.requests[0]!.messages[0]!.content).toContain(`Review in ${cwd}.`)
  expect(toolNames(model.requests[0]!).filter((name) => /workflow|ralph/.test(name))).toEqual(['ralph'])
  await expect(newAgent('broken')).rejects.toThrow(/broken\.yml: row "nope"/)
  expect(await testClient(ctx).call('presets.list', {})).toEqual(
    expect.arrayContaining([
      { name: 'reviewer', description: 'Reads only.' },
      { name: 'broken', description: expect.stringContaining('row "nope"') },
    ]),
  )
})
