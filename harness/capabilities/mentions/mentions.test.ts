import { symlinkSync } from 'node:fs'
import path from 'node:path'
import { Transformer } from '@napi-rs/image'
import { expect, test } from 'vitest'
import type { Agent } from '#core/agent/agent'
import { textOf } from '#core/llm/messages'
import { ask, testHarness, toolResults } from '#testing/harness'
import { call } from '#testing/scripted-model'
import { suggestPaths } from './suggest.ts'

const DONE = { text: 'Done.' }
const files = { 'src/cart.ts': 'one\ntwo\nthree\n', 'my notes.md': '\uFEFF笔记\r\n', 'src/deep/chart.ts': '' }

const included = ({ session }: Agent) =>
  session.history.flatMap((message) =>
    message.role === 'user' && message.source === 'mention' ? [message.content] : [],
  )

test.each([
  ['Look at @src/cart.ts.', /^@src\/cart.ts:[^]*one[^]*three$/],
  ['(see @src/cart.ts:2-2), twice: @src/cart.ts#L2-L2', /^@src\/cart.ts:\s+2\Wtwo\n\[Lines 2-2 of 3[^\n]*$/],
  ['看看@"my notes.md"，好吗', /笔记/],
  ['What is in @src/?', /cart.ts\ndeep.chart.ts$/],
  [`Mail me@src/cart.ts about @types/node, @param, @src/cart.ts/x and @${'x'.repeat(5000)}`, /^$/],
])('"%.40s" includes what it names', async (text, expected) => {
  const { newAgent } = await testHarness({ script: [DONE], files })
  const agent = await newAgent()
  expect(await ask(agent, text)).toEqual({ outcome: 'completed' })
  expect(textOf(included(agent).flat())).toMatch(expected)
})

test('a mentioned file can be edited without reading it again', async () => {
  const edit = call('edit', { path: 'src/cart.ts', old_string: 'two', new_string: '2' })
  const { newAgent } = await testHarness({ script: [edit, DONE], files })
  const agent = await newAgent()
  await ask(agent, 'Fix @src/cart.ts')
  expect(toolResults(agent)).toMatchObject([{ errorCode: undefined }])
})

test('what the sandbox hides is not included, even through a link', async () => {
  const { newAgent, cwd, scratch, model } = await testHarness({
    script: [DONE],
    files: { ...files, '.bridle/sandbox.yml': 'hidden: [private]', 'private/cart.key': 'SECRET' },
    homeFiles: { 'token.txt': 'SECRET' },
  })
  symlinkSync(path.join(scratch.home, 'token.txt'), path.join(cwd, 'link'))
  const agent = await newAgent()
  await ask(agent, `@private/cart.key @link @./`)
  expect(model.requests[0]!.raw).not.toContain('SECRET')
  expect(included(agent).map(textOf)).toEqual([
    expect.stringContaining('was not included'),
    expect.stringContaining('was not included'),
    expect.not.stringContaining('cart.key'),
  ])
})

test('suggestions put the closest name first, and leave out what is ignored', async () => {
  const { cwd } = await testHarness({ files: { ...files, '.gitignore': 'out', 'out/cart.js': '' } })
  expect(await suggestPaths(cwd, 'CART')).toEqual(['src/cart.ts', 'src/deep/chart.ts'])
  expect(await suggestPaths(cwd, 'dee')).toEqual(['src/deep/', 'src/deep/chart.ts'])
})

test('an image is seen whether it is mentioned or read', async () => {
  const png = await Transformer.fromRgbaPixels(Buffer.alloc(4), 1, 1).png()
  const { newAgent } = await testHarness({ script: [call('read', { path: 'a.png' }), DONE], files: { 'a.png': png } })
  const agent = await newAgent()
  await ask(agent, '@a.png')
  const withImages = agent.session.history.filter(({ content }) => content.some(({ type }) => type === 'image'))
  expect(withImages.map(({ role }) => role)).toEqual(['user', 'tool'])
})

test('a mentioned session comes as a transcript', async () => {
  const { newAgent } = await testHarness({ script: [{ text: 'The rate is 19%.' }, DONE] })
  const [earlier, agent] = [await newAgent(), await newAgent()]
  await ask(earlier, 'Find the rate')
  await ask(agent, `Go on from @session:${earlier.id}, not @session:gone.`)
  expect(included(agent).map(textOf)).toEqual([
    expect.stringContaining('[person] Find the rate\n[agent] The rate is 19%.'),
    expect.stringContaining('There is no session "gone"'),
  ])
})
