import { expect, test } from 'vitest'
import { ask, testHarness, toolResults } from '#testing/harness'
import { call, type ScriptedReply } from '#testing/scripted-model'
import { probeTool } from '#testing/tools'
import { textBlocks } from '../llm/messages.ts'

async function setUp(reply: ScriptedReply = call('probe'), body: () => string = () => 'ran') {
  const { ctx, newAgent } = await testHarness({ script: [reply, { text: 'Done.' }] })
  const stages: string[] = []
  ctx.tools.register(
    ctx,
    probeTool('probe', () => (stages.push('body'), body())),
  )
  const run = async () => {
    const agent = await newAgent()
    expect(await ask(agent)).toEqual({ outcome: 'completed' })
    return toolResults(agent)[0]!
  }
  return { ctx, stages, run }
}

const ASK = { decision: 'ask' as const, permissions: [{ kind: 'call' as const, reason: 'Testing' }] }

test('the stages run in order, and post-execute has the last word', async () => {
  const { ctx, stages, run } = await setUp()
  ctx.on('tools/result', () => void stages.push('result'))
  ctx.on('tools/post-execute', async () => (stages.push('post-execute'), { content: textBlocks('replaced') }))
  ctx.on('tools/execute', (_, next) => (stages.push('execute'), next()))
  ctx.tools.guard(ctx, () => void stages.push('guard'))
  ctx.on('tools/approve', async () => (stages.push('approve'), { decision: 'allow' }), { prepend: true })
  ctx.on('tools/pre-execute', async () => (stages.push('pre-execute'), ASK))
  expect(await run()).toEqual({ text: 'replaced' })
  expect(stages).toEqual(['pre-execute', 'approve', 'guard', 'execute', 'body', 'post-execute', 'result'])
})

test('with no one to ask, the answer is no', async () => {
  const { ctx, stages, run } = await setUp()
  ctx.on('tools/pre-execute', async () => ASK)
  expect(await run()).toEqual({ errorCode: 'DENIED', text: expect.stringMatching(/no one was asked/i) })
  expect(stages).toEqual([])
})

test('a guard overrules an approval', async () => {
  const { ctx, stages, run } = await setUp()
  ctx.on('tools/pre-execute', async () => ({ decision: 'allow' }))
  ctx.tools.guard(ctx, () => 'Not today.')
  expect(await run()).toEqual({ errorCode: 'DENIED', text: 'Not today.' })
  expect(stages).toEqual([])
})

test('a pre-execute listener that throws lets nothing run', async () => {
  const { ctx, stages, run } = await setUp()
  ctx.on('tools/pre-execute', () => Promise.reject(new Error('Broken policy')))
  expect(await run()).toEqual({ errorCode: 'INTERNAL', text: 'Broken policy' })
  expect(stages).toEqual([])
})

test.each([
  [call('prob'), 'UNKNOWN_TOOL', /no tool "prob".*probe/],
  [call('probe', { tag: 1 }), 'INVALID_ARGS', /tag: .*expected string/],
  [{ calls: [{ tool: 'probe', rawArguments: '{"tag":' }] }, 'INVALID_ARGS', /not valid JSON/],
  [{ ...call('probe'), finish: 'length' }, 'OUTPUT_LIMIT', /none of its calls ran/],
])('%j does not run, and the model is told why', async (reply, errorCode, text) => {
  const { stages, run } = await setUp(reply)
  expect(await run()).toEqual({ errorCode, text: expect.stringMatching(text) })
  expect(stages).toEqual([])
})

test.each([
  ['', /^\(no output\)$/],
  ['half \ud83d', /^half \ufffd$/],
  ['x'.repeat(1_000_000), /x\n\[800000 characters omitted\]\nx/],
])('a result is made acceptable to providers (%#)', async (output, text) => {
  const { run } = await setUp(undefined, () => output)
  expect((await run()).text).toMatch(text)
})
