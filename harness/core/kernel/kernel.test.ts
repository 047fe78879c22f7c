import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { parse } from 'yaml'
import { kernelFor } from '#hosts/harness'
import { ask, testHarness, testScratch } from '#testing/harness'
import { writeFiles } from '#testing/scratch'
import { probeTool } from '#testing/tools'
import { textOf } from '../llm/messages.ts'
import { dumpConfig } from './dump.ts'
import { composeTree } from './rows.ts'

function sourcesWith(files: Record<string, string>, patches: string[] = []) {
  const { home } = testScratch()
  writeFiles(home, files)
  return kernelFor({
    profile: 'headless',
    env: { BRIDLE_HOME: home },
    patches: patches.map((name) => path.join(home, name)),
  })
}

describe('layers', () => {
  const limit = (value: number) => `- { id: loop, config: { maxParallelCalls: ${value} } }`

  test('apply from bundle to --patch, and the dump names each', () => {
    const files = { 'profiles/headless.yml': `rows:\n${limit(1)}`, 'patch.yml': limit(2), 'extra.yml': limit(3) }
    const sources = sourcesWith(files, ['extra.yml'])
    const layers = [
      path.join('bundles', 'core.yml'),
      ...Object.keys(files).map((name) => path.join(sources.home, name)),
    ]
    expect(dumpConfig(sources, 'headless')).toContain(
      `# ${layers.join(' < ')}\n- id: loop\n  plugin: loop\n  config:\n    maxParallelCalls: 3\n`,
    )
    expect(dumpConfig({ resources: sources.resources }, 'headless')).not.toContain('maxParallelCalls')
  })

  test('replace a config whole, disable a row and insert one', () => {
    const sources = sourcesWith({
      'patch.yml': `\uFEFF- { id: standard/persona, config: { text: Hi } }\r\n\r\n- { id: state, disabled: true }\r\n- { id: mine, plugin: ./mine.ts }\r\n`,
    })
    expect(composeTree(sources, 'preset', 'standard').rows.find(({ id }) => id === 'persona')?.config).toEqual({
      text: 'Hi',
    })
    expect(composeTree(sources, 'profile', 'headless').rows).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ id: 'state', disabled: true }),
        expect.objectContaining({ id: 'mine', plugin: path.join(sources.home, 'mine.ts') }),
      ]),
    )
  })

  test('may change a row that only another profile has', () => {
    const sources = sourcesWith({ 'patch.yml': '- { id: sample-script, disabled: true }' })
    const rowOf = (profile: string) =>
      composeTree(sources, 'profile', profile).rows.find(({ id }) => id === 'sample-script')
    expect([rowOf('headless'), rowOf('web')?.disabled]).toEqual([undefined, true])
  })

  test('the dump is itself a patch that boots', async () => {
    const patch = parse(dumpConfig(sourcesWith({}), 'headless'))
    const { newAgent } = await testHarness({ patch, script: [{ text: 'Hi' }] })
    expect(await ask(await newAgent())).toEqual({ outcome: 'completed' })
  })
})

test.each([
  ['- { id: lop, config: {} }', /patch\.yml: row "lop": no row has this id/],
  [
    '- { id: loop, config: { maxParallelCalls: many } }',
    /patch\.yml: row "loop": config: maxParallelCalls: .*expected number/,
  ],
  ['- { id: loop, disable: true }', /patch\.yml: row "loop": .*"disable"/],
  ['- { id: tools, config: { a: 1 } }', /patch\.yml: row "tools": "tools" takes no config/],
  ['- { id: extra, plugin: nothing }', /patch\.yml: row "extra": "nothing" is neither/],
  ['- { id: extra, plugin: ./throws.mjs }', /patch\.yml: row "extra": out of order/],
  ['- { id: standard/persona, config: {} }', /patch\.yml: row "persona": config: text/],
  ['- { id: loop, disabled: true }', /row "agents": needs loop, which no active row provides/],
  ['- { id: loop }\n- { id: loop }', /patch\.yml: row "loop": appears twice/],
  ['- id: [', /patch\.yml: .*line 1/],
])('the boot stops at %s', async (patch, message) => {
  const homeFiles = {
    'patch.yml': patch,
    'throws.mjs': 'export default { apply() { throw new Error("out of order") } }',
  }
  await expect(testHarness({ homeFiles })).rejects.toThrow(message)
})

test('a patch replaces the loop', async () => {
  const echoLoop = `
    export default {
      apply(ctx: { provide(name: string, value: unknown): void }) {
        ctx.provide('loop', {
          async runTurn({ inbox, session }) {
            const [{ message }] = inbox
            session.append('user/message', { message })
            const reply = { role: 'assistant', content: message.content, model: session.summary.model }
            session.append('assistant/message', { message: reply, finish: 'stop', runs: [] })
          },
        })
      },
    }`
  const { newAgent, model } = await testHarness({
    homeFiles: { 'echo.ts': echoLoop, 'patch.yml': '- { id: loop, plugin: ./echo.ts }' },
  })
  const agent = await newAgent()
  expect(await ask(agent, 'Say this back')).toEqual({ outcome: 'completed' })
  expect(agent.session.history.map(({ role, content }) => [role, textOf(content)])).toEqual([
    ['user', 'Say this back'],
    ['assistant', 'Say this back'],
  ])
  expect(model.requests).toEqual([])
})

test('an agent sees its own scope, then its preset, then the global one, and its scope unwinds', async () => {
  const { ctx, newAgent } = await testHarness({
    script: () => ({ text: 'Hi' }),
    homeFiles: { 'presets/other.yml': 'extends: standard' },
  })
  const [own, sibling, stranger] = [await newAgent(), await newAgent(), await newAgent('other')]
  const heard: string[] = []
  const owners = { global: ctx, preset: own.scope.chain[1]!.ctx, agent: own.scope.ctx }
  for (const [description, owner] of Object.entries(owners)) {
    ctx.tools.register(owner, { ...probeTool('probe', () => ''), description })
    owner.on('agent/turn-stopping', () => void heard.push(description))
  }
  const seenBy = (agent: typeof own) => ctx.tools.list(agent).find(({ name }) => name === 'probe')?.description
  expect([own, sibling, stranger].map(seenBy)).toEqual(['agent', 'preset', 'global'])
  for (const agent of [own, sibling, stranger]) await ask(agent)
  expect(heard).toEqual(['global', 'preset', 'agent', 'global', 'preset', 'global'])

  await own.dispose()
  expect(seenBy(own)).toBe('preset')
  expect(ctx.agents.get(own.id)).toBeUndefined()
})
