import { writeFileSync } from 'node:fs'
import path from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { contract } from '#api/contract'
import { parseJson } from '#core/json'
import { loadRows } from '#core/kernel/mount'
import { composeTree } from '#core/kernel/rows'
import { userMessage } from '#core/llm/messages'
import { Reply } from '#core/llm/reply'
import { kernelFor } from '#hosts/harness'
import { ask, testClient, testHarness, testScratch } from '#testing/harness'
import { call } from '#testing/scripted-model'
import { testServer } from '#testing/strict/server'
import { amount, patience, SEED } from './support.ts'

const runs = (brief: number) => ({ seed: SEED, numRuns: amount(brief, brief * 15) })
const junk = fc.jsonValue({ maxDepth: 2 })
const mostly = <T>(usual: fc.Arbitrary<T>) => fc.oneof({ arbitrary: usual, weight: 5 }, { arbitrary: junk, weight: 1 })
const some = (fields: Record<string, fc.Arbitrary<unknown>>) =>
  fc.record(Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, mostly(value)])), {
    requiredKeys: [],
  })

test('the limits on JSON count only what is outside strings', patience, async () => {
  const text = fc.string({ unit: fc.constantFrom('"', '\\', '[', ']', '{', ',', 'a'), maxLength: 300 })
  await fc.assert(
    fc.property(text, fc.integer({ min: 95, max: 105 }), (inner, levels) => {
      const json = `${`[${JSON.stringify(inner)},`.repeat(levels)}0${']'.repeat(levels)}`
      if (levels <= 100) expect(parseJson(json)).toEqual(JSON.parse(json))
      else expect(() => parseJson(json)).toThrow(/nested/)
    }),
    runs(100),
  )
})

test('a patch is applied, or refused with the name of its file', patience, async () => {
  const { home, root } = testScratch()
  const file = path.join(root, 'fuzz.yml')
  const kernel = kernelFor({ profile: 'headless', patches: [file], env: { BRIDLE_HOME: home } })
  const ids = fc.constantFrom('retry', 'store', 'loop', 'new', 'standard/bash', '__proto__', '', '/')
  const rows = fc.array(
    some({
      id: ids,
      plugin: fc.constantFrom('retry', 'constructor', '__proto__', 'toString'),
      config: junk,
      disabled: fc.boolean(),
    }),
    { maxLength: 2 },
  )
  const tokens = [
    '- ',
    'id: ',
    'loop',
    '\n',
    '\r\n',
    '  ',
    '\t',
    'config: ',
    '&a ',
    '*a',
    '<<: ',
    '[',
    ']',
    '{',
    '}',
    '? ',
    '---',
    '\0',
    '\uFEFF',
  ]
  const patches = fc.oneof(
    rows.map((each) => JSON.stringify(each)),
    fc.string({ unit: fc.constantFrom(...tokens), maxLength: 20 }),
  )
  await fc.assert(
    fc.asyncProperty(patches, async (text) => {
      writeFileSync(file, text)
      await Promise.try(() => loadRows(composeTree(kernel, 'profile', 'headless').rows, kernel)).catch(
        (error: unknown) => expect(error).toMatchObject({ code: 'BAD_CONFIG', message: expect.stringContaining(file) }),
      )
    }),
    runs(50),
  )
})

/** Asks a server that sends `body`, cut into pieces of `size` bytes. */
async function streamer() {
  let next = { body: '', size: 1 }
  const url = await testServer((_, response) => {
    const bytes = Buffer.from(next.body)
    for (let at = 0; at < bytes.length; at += next.size) response.write(bytes.subarray(at, at + next.size))
    response.end()
  })
  const { ctx } = await testHarness({ env: { DEEPSEEK_BASE_URL: url } })
  const request = { header: { model: ctx.llm.defaultModel(), system: '', tools: [] }, messages: [userMessage('Go.')] }
  return async (deltas: unknown[], size: number, usage?: unknown, ending = '\n\n') => {
    const chunks = [
      ...deltas.map((delta) => ({ choices: [{ delta }] })),
      { choices: [{ finish_reason: 'stop' }], usage },
    ]
    next = { body: chunks.map((chunk) => `data: ${JSON.stringify(chunk)}${ending}`).join(''), size }
    const reply = new Reply()
    const error = await ctx.llm.stream(request, reply, new AbortController().signal).then(
      () => {},
      (thrown: unknown) => thrown,
    )
    return { reply, error }
  }
}

test('text and interleaved calls come out whole, wherever the stream is cut', patience, async () => {
  const stream = await streamer()
  const parts = fc.array(fc.tuple(fc.nat(2), fc.string({ unit: 'binary', minLength: 1 })), { minLength: 1 })
  await fc.assert(
    fc.asyncProperty(
      parts,
      fc.integer({ min: 1, max: 50 }),
      fc.constantFrom('\n\n', '\r\n\r\n'),
      async (all, size, ending) => {
        const deltas = all.map(([index, text]) =>
          index === 0
            ? { content: text }
            : { tool_calls: [{ index, id: `c${index}`, function: { name: 'f', arguments: text } }] },
        )
        const { reply } = await stream(deltas, size, undefined, ending)
        const got = ['', '', '']
        for (const block of reply.blocks()) {
          if (block.type === 'tool-call') got[Number(block.id[1])] += block.arguments
          else got[0] += block.text
        }
        expect(got).toEqual(
          [0, 1, 2].map((which) => all.flatMap(([index, text]) => (index === which ? text : [])).join('')),
        )
      },
    ),
    runs(40),
  )
})

test('chunks of any shape give a reply that can be logged, or a provider’s error', patience, async () => {
  const stream = await streamer()
  const called = some({
    index: fc.nat(2),
    id: fc.string(),
    function: some({ name: fc.string(), arguments: fc.string() }),
  })
  const deltas = fc.array(mostly(some({ content: fc.string(), reasoning: fc.string(), tool_calls: fc.array(called) })))
  await fc.assert(
    fc.asyncProperty(deltas, some({ prompt_tokens: junk, completion_tokens: junk }), async (all, usage) => {
      const { reply, error } = await stream(all, 1e6, usage)
      if (error) expect(error).toHaveProperty('passing')
      for (const block of reply.blocks()) for (const value of Object.values(block)) expect(value).toBeTypeOf('string')
      for (const count of [...Object.values(reply.usage ?? {}), ...reply.runs.flatMap(({ sizes }) => sizes)])
        expect(count).toBeGreaterThanOrEqual(0)
    }),
    runs(100),
  )
})

/** Only those that stay within the scratch folders: others open terminals, reach hosts or take any path. */
const FUZZED =
  /^(sessions\.(?!create|delete)|agents\.|changes\.|rewind\.|replay\.request|goals\.|schedules\.|jobs\.|viewState\.|prompts\.|requests\.|rules\.|attachments\.|budget\.)/

test('any input to the API is served or refused with a code, and the session goes on', patience, async () => {
  const script = [call('write', { path: 'a.txt', content: 'x' })]
  const { ctx, cwd, newAgent } = await testHarness({ profile: 'web', script: () => script.shift() ?? { text: '.' } })
  const agent = await newAgent()
  await ask(agent)
  const client = testClient(ctx)
  const version = fc.constantFrom('644:x', 'link:x', undefined)
  const file = fc.record({
    path: fc.constantFrom('a.txt', 'a.txt/b', '.', '\0'),
    spans: fc.array(fc.record({ before: version, after: version })),
  })
  const usual: Record<string, fc.Arbitrary<unknown>> = {
    id: fc.constant(agent.id),
    file,
    files: fc.array(file),
    cwd: fc.constant(cwd),
  }
  const other = fc.oneof(
    fc.nat(30),
    fc.maxSafeInteger(),
    fc.string({ unit: 'binary' }),
    fc.boolean(),
    fc.constant(undefined),
  )
  const calls = Object.entries(contract).flatMap(([name, { kind, input }]) => {
    if (kind !== 'method' || !FUZZED.test(name) || name === 'agents.wait') return []
    const fields = Object.entries(
      (input as { shape?: Record<string, { safeParse(value: unknown): { success: boolean } }> }).shape ?? {},
    )
    // Most values are made to pass the schema, so that they reach the handler.
    const fitting = fields.map(([key, schema]) => [
      key,
      usual[key] ??
        fc.array(other, { minLength: 8 }).map((values) => values.find((value) => schema.safeParse(value).success)),
    ])
    return fc.tuple(fc.constant(name), mostly(fc.record(Object.fromEntries(fitting))))
  })
  const faults = new Set<string>()
  for (const [name, input] of await fc.sample(fc.oneof(...calls), runs(500))) {
    await client.call(name as never, input as never).catch(({ code, message }) => {
      if (/^(INTERNAL|STORAGE|SQLITE|ERR_)/.test(code)) faults.add(`${name}: ${message}`)
    })
  }
  expect([...faults]).toEqual([])
  const resumed = await ctx.agents.resume(agent.id)
  await resumed.idle()
  expect((await ask(resumed))?.error?.code).not.toBe('INTERNAL')
})
