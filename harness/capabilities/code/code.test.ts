import { existsSync, readFileSync } from 'node:fs'
import path from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import * as z from 'zod/mini'
import { defineTool } from '#core/tools/tool'
import { cast } from '#testing/cast'
import { ask, eventsOf, testHarness, toolResults } from '#testing/harness'
import { call, type Script } from '#testing/scripted-model'
import { callTool } from '#testing/call-tool'
import { renderSdk } from './sdk.ts'

const double = defineTool({
  name: 'double',
  description: 'Doubles a number.',
  input: z.object({ n: z.number() }),
  output: z.object({ twice: z.number() }),
  card: 'generic',
  title: ({ n }) => String(n),
  parallel: () => true,
  execute: async ({ n }) => ({ twice: 2 * n }),
  render: ({ twice }) => `twice is ${twice}`,
})

async function codeHarness(config: object, script: Script = []) {
  const harness = await testHarness({ script, patch: [{ id: 'code/code-mode', config }] })
  harness.ctx.tools.register(harness.ctx, double)
  const agent = await harness.newAgent('code')
  const run = (code: string) => callTool(harness.ctx, agent, 'run_code', { code })
  return { ...harness, agent, run }
}

const offered = (request: { tools?: { function: { name: string } }[] }) =>
  request.tools!.map((tool) => tool.function.name)

describe('modes', () => {
  test('code offers only run_code; inner calls are logged, and only what is printed reaches the model', async () => {
    const code = `const all: { twice: number }[] = await Promise.all([1, 2].map((n) => tools.double({ n })))
      console.log('sum', all[0].twice + all[1].twice)
      return new Set<string>(['ok'])`
    const script = [call('run_code', { code }), call('double', { n: 1 }), { text: 'Done.' }]
    const { agent, model } = await codeHarness({}, script)
    await ask(agent)
    expect(offered(model.requests[0]!)).toEqual(['run_code'])
    expect(model.requests[0]!.messages[0]!.content).toContain(
      '/** Doubles a number. */\n  double(args: { n: number }): Promise<{ twice: number }>',
    )
    expect(toolResults(agent)).toMatchObject([{ text: 'sum 6\n["ok"]' }, { errorCode: 'DENIED' }])
    const [outer, ...inner] = eventsOf(agent, 'tool/call')
    expect(inner.slice(0, 2)).toMatchObject([1, 2].map((n) => ({ parentId: outer!.callId, arguments: `{"n":${n}}` })))
    expect(model.requests[2]!.raw).not.toContain('twice is')
    expect(eventsOf(agent, 'request/header')).toHaveLength(1)
  })

  test.each([
    ['both', ['double', 'run_code']],
    ['native', ['double']],
  ])('%s', async (mode, expected) => {
    const { agent, model } = await codeHarness({ mode }, [call('double', { n: 4 }), { text: 'Done.' }])
    await ask(agent)
    expect(offered(model.requests[0]!).filter((name) => /double|run_code/.test(name))).toEqual(expected)
    expect(toolResults(agent)).toMatchObject([{ text: 'twice is 8' }])
  })

  test('a tool that comes late is declared in a message, and the prefix holds', async () => {
    const { agent, ctx, model } = await codeHarness({}, [{ text: 'One.' }, { text: 'Two.' }])
    await ask(agent)
    ctx.tools.register(ctx, { ...double, name: 'mcp__late-server__go' })
    await ask(agent)
    const [first, second] = model.requests
    expect(second!.raw.startsWith(first!.raw.slice(0, -2))).toBe(true)
    expect(second!.messages.at(-2)!.content).toContain('"mcp__late-server__go"(args: { n: number })')
  })
})

describe('TypeScript', () => {
  test('an inner call takes the whole pipeline', async () => {
    const { ctx, run } = await codeHarness({})
    ctx.tools.guard(ctx, ({ input }) => ((input as { n?: number }).n === 13 ? 'Unlucky.' : undefined))
    const code = `const calls = [tools.double({ n: 13 }), tools.double({ n: 'x' }), tools.nope(), tools.run_code({ code: '' })]
      return (await Promise.allSettled(calls)).map((each) => each.reason.code).join()`
    expect(await run(code)).toEqual({ text: 'DENIED,INVALID_ARGS,UNKNOWN_TOOL,DENIED' })
  })

  test('nothing of the host or of an earlier program is in reach', async () => {
    const { run } = await codeHarness({})
    await run('globalThis.left = 1')
    const code = `return [typeof left, typeof process, typeof require, typeof fetch, tools.double.constructor('return typeof process')()].join()`
    expect((await run(code)).text).toBe(Array(5).fill('undefined').join())
    expect((await run(`await import('node:fs')`)).errorCode).toBe('CODE_FAILED')
  })

  test('errors name their line, and keep what was printed', async () => {
    const { run } = await codeHarness({})
    expect((await run('console.log("so far")\ntype A = 1\nnull.x')).text).toMatch(
      /^so far\nTypeError: .*\n  at line 3$/,
    )
    expect((await run('\nawait tools.double({})')).text).toMatch(/^Error: double: Invalid arguments.*\n  at line 2$/)
    expect((await run('\nconst = 1')).text).toMatch(/^SyntaxError: .* at line 2\.$/)
    expect((await run('import fs from "fs"')).text).toContain('no imports')
    expect((await run('const f = () => f(); f()')).text).toMatch(/stack/)
    expect((await run('await new Promise(() => {})')).text).toContain('nothing will ever settle')
  })

  test('a call that is not awaited still runs, and its failure is reported', async () => {
    const { run, cwd } = await codeHarness({})
    await run(`await new Promise((done) => setTimeout(done, 1)); tools.bash({ command: 'echo hi > made' })`)
    expect(readFileSync(path.join(cwd, 'made'), 'utf8')).toBe('hi\n')
    expect(await run('tools.double({}); return 1')).toMatchObject({
      errorCode: 'CODE_FAILED',
      text: expect.stringContaining('nothing awaits'),
    })
  })

  test.each([
    ['CODE_TIME_LIMIT', 'for (;;) {}'],
    ['CODE_TIME_LIMIT', 'for (;;) try { await null } catch {}'],
    ['CODE_TIME_LIMIT', 'for (;;) await new Promise((done) => setTimeout(done, 10))'],
    ['CODE_TIME_LIMIT', `tools.bash({ command: 'sleep 600' }); /(a*)*b/.test('a'.repeat(60))`],
    ['CODE_MEMORY_LIMIT', 'const all = []; for (;;) try { all.push(new Uint8Array(1e6)) } catch {}'],
    ['CODE_MEMORY_LIMIT', 'await tools.double({ n: 1 }); const all = []; for (;;) all.push({ all })'],
    ['CODE_MEMORY_LIMIT', `const n = 'x'.repeat(1e6); for (;;) tools.double({ n })`],
    ['CODE_OUTPUT_LIMIT', `for (;;) console.log('x'.repeat(1000))`],
    ['CODE_CALL_LIMIT', 'for (;;) await tools.double({ n: 1 })'],
    ['CODE_CALL_LIMIT', 'for (;;) tools.double({ n: 1 })'],
  ])('%s ends %s', async (errorCode, code) => {
    const { run } = await codeHarness({ seconds: errorCode === 'CODE_TIME_LIMIT' ? 0.3 : 25, memoryMb: 16, calls: 50 })
    expect((await run(code)).errorCode).toBe(errorCode)
  })

  test('other agents go on while a program spins, and a stop ends it', async () => {
    const script = cast({
      Spin: [call('run_code', { code: 'console.log("spinning"); await tools.double({ n: 1 }); for (;;) {}' })],
      Work: [call('run_code', { code: 'return 6 * 7' }), { text: 'Done.' }],
    })
    const { agent, newAgent } = await codeHarness({}, script)
    const spinning = ask(agent, 'Spin')
    await vi.waitUntil(() => eventsOf(agent, 'tool/result').length === 1, 20_000)
    const other = await newAgent('code')
    expect(await ask(other, 'Work')).toEqual({ outcome: 'completed' })
    expect(toolResults(other)).toEqual([{ text: '42' }])
    expect(agent.busy).toBe(true)
    agent.cancel()
    expect(await spinning).toEqual({ outcome: 'cancelled' })
    expect(toolResults(agent)).toEqual([{ text: 'spinning\nThe program was stopped.', errorCode: 'CANCELLED' }])
  })
})

describe.skipIf(process.platform === 'win32')('Python', () => {
  test('calls tools, prints, returns, and names the line of an error', async () => {
    const { run, agent, model } = await codeHarness({ language: 'python' }, [{ text: 'Hi.' }])
    const code = `all = await asyncio.gather(tools.double(n=1), tools.double({"n": 2}))
print("é", sum(each["twice"] for each in all))
try:
    await tools.double()
except ToolError as error:
    return {"code": error.code}`
    expect(await run(code)).toEqual({ text: 'é 6\n{"code": "INVALID_ARGS"}' })
    expect(await run('x = 1\nx / 0')).toEqual({
      text: 'ZeroDivisionError: division by zero\n  at line 2',
      errorCode: 'CODE_FAILED',
    })
    expect((await run('import os; os._exit(3)')).text).toContain('exited with code 3')
    await ask(agent)
    expect(model.requests[0]!.messages[0]!.content).toContain(
      'async def double(*, n: float) -> TypedDict[{"twice": float}]:',
    )
  })

  test('is confined like a command', async () => {
    const { run, scratch } = await codeHarness({ language: 'python' })
    const outside = path.join(scratch.root, 'outside')
    expect((await run(`open("inside", "w").close()\nopen(${JSON.stringify(outside)}, "w")`)).text).toMatch(/line 2/)
    expect([existsSync(path.join(scratch.cwd, 'inside')), existsSync(outside)]).toEqual([true, false])
  })

  test.each([
    ['CODE_TIME_LIMIT', 'while True: pass'],
    ['CODE_MEMORY_LIMIT', 'all = []\nwhile True: all.append(b"x" * 10**6)'],
    ['CODE_MEMORY_LIMIT', 'all = []\nwhile True: all = [all, 1]'],
    ['CODE_OUTPUT_LIMIT', 'while True: print("x" * 1000)'],
  ])('%s ends %s', async (errorCode, code) => {
    const seconds = errorCode === 'CODE_TIME_LIMIT' ? 0.5 : 25
    const { run } = await codeHarness({ language: 'python', seconds, memoryMb: 64 })
    expect((await run(code)).errorCode).toBe(errorCode)
  })
})

test('the SDK spells out unions, maps, notes and references, and survives a cycle', () => {
  const input = {
    properties: {
      mode: { enum: ['a', 'b'], description: 'Ends a */ comment' },
      'odd-name': { type: ['string', 'null'] },
      tree: { $ref: '#/$defs/Tree' },
    },
    required: ['mode'],
    $defs: { Tree: { type: 'array', items: { $ref: '#/$defs/Tree' } } },
  }
  const output = { type: 'object', additionalProperties: { type: 'integer' } }
  expect(renderSdk('typescript', [{ name: 'go', description: 'Goes.', input, output }])).toContain(
    'go(args: { /** Ends a *\\/ comment */ mode: "a" | "b"; "odd-name"?: string | null; tree?: unknown[] }): Promise<Record<string, number>>',
  )
})
