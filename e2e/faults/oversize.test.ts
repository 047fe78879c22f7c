import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import path from 'node:path'
import { Readable } from 'node:stream'
import { text } from 'node:stream/consumers'
import { expect, test } from 'vitest'
import { cliWorld } from '#testing/cli'
import { testScratch } from '#testing/harness'
import { startBridle } from '#testing/launch'
import { scratchEnv, writeFiles } from '#testing/scratch'
import { startStrictServer, testServer } from '#testing/strict/server'
import { bridle, failsWith, host, IS_LONG, join, patience } from './support.ts'

const CAPPED = { NODE_OPTIONS: '--max-old-space-size=256' }
const nested = (levels: number) => '['.repeat(levels) + ']'.repeat(levels)
const wide = (values: number) => `[${'{},'.repeat(values)}0]`

test('oversized and self-made patches are refused', patience, async () => {
  const { env, cwd } = await cliWorld([])
  const laughs = Array.from({ length: 30 }, (_, at) => `  - &a${at + 1} [*a${at}, *a${at}, *a${at}]`)
  const configs = [nested(100_000), wide(3e6), '&a [*a]', ['', '  - &a0 x', ...laughs].join('\n')]
  for (const config of configs) {
    writeFileSync(path.join(cwd, 'patch.yml'), `- id: loop\n  config: ${config}`)
    const { code, stderr } = await bridle(['--dump-config', '--patch', 'patch.yml'], {
      env: { ...env, ...CAPPED },
      cwd,
    })
    expect({ code, stderr: stderr.slice(-300) }).toEqual({ code: 1, stderr: expect.stringContaining('[BAD_CONFIG]') })
    expect(stderr.length).toBeLessThan(2000)
  }
})

test('oversized API input ends that connection alone', patience, async () => {
  const { env } = await cliWorld([])
  const { client, url } = await host({ ...env, ...CAPPED })
  for (const value of [nested(2e7), wide(2e7), `"${'x'.repeat(7e7)}"`]) {
    const { socket } = await join(url)
    socket.send(`{"t":"q","i":"1","m":"call","a":["viewState.set",{"key":"k","value":${value}}]}`)
    await once(socket, 'close').catch(() => {})
  }
  const paths = Array.from({ length: 250_000 }, () => 0) as never
  await expect(client.call('changes.commit', { id: '', message: 'x', paths })).rejects.toMatchObject({
    code: 'BAD_INPUT',
    message: expect.stringMatching(/^.{0,2000}$/),
  })
  expect(await client.call('viewState.get', { key: 'k' })).toBeUndefined()

  const rpc = startBridle(['rpc'], { ...env, ...CAPPED })
  rpc.child.stdin.end(
    [nested(1e7), wide(1e7), wide(1e5), '{"jsonrpc":"2.0","id":1,"method":"projects.list"}'].join('\n'),
  )
  const answers = (await rpc.done).stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  expect(answers.map(({ result, error }) => result ?? error.code)).toEqual([-32700, -32700, -32600, []])
})

test('oversized tool arguments fail that call, and the next request is valid', patience, async () => {
  const scratch = testScratch()
  const calls = [nested(400_000), wide(400_000)].map((value, at) => ({
    tool: 'read',
    id: `c${at}`,
    rawArguments: `{"path":${value}}`,
  }))
  const server = await startStrictServer([{ calls }, { text: 'Done.' }])
  writeFiles(scratch.home, { 'patch.yml': '- { id: compaction, config: { auto: false } }' })
  const run = await bridle(['run', 'Go.'], { env: { ...scratchEnv(scratch, server.url), ...CAPPED }, cwd: scratch.cwd })
  expect([run, server.violations]).toMatchObject([{ code: 0, stdout: 'Done.\n' }, []])
  expect(server.requests[1]!.raw).toMatch(/nested over 100 levels.*over 300000 values/)
})

const chat = (delta: object) => `data: ${JSON.stringify({ choices: [{ delta }] })}\n\n`
const anthropic = (type: string, body: object) =>
  `event: ${type}\ndata: ${JSON.stringify({ type, index: 0, ...body })}\n\n`
const ANTHROPIC_OPENING =
  anthropic('message_start', { message: { id: 'm', usage: {} } }) +
  anthropic('content_block_start', { content_block: { type: 'text', text: '' } })

const ENDLESS: [what: string, provider: string, piece: (at: number) => string, isSlow?: true][] = [
  ['text', 'deepseek', () => chat({ content: 'x'.repeat(1000) })],
  ['line', 'deepseek', () => 'x'.repeat(60_000)],
  ['row of calls', 'deepseek', (index) => chat({ tool_calls: [{ index, function: { name: 'read' } }] })],
  [
    'text',
    'anthropic',
    () => anthropic('content_block_delta', { delta: { type: 'text_delta', text: 'x'.repeat(5000) } }),
  ],
  ['line', 'anthropic', () => 'x'.repeat(60_000), true],
  ['argument', 'deepseek', () => chat({ tool_calls: [{ index: 0, function: { arguments: '[' } }] }).repeat(1000), true],
  ['row of comments', 'deepseek', () => `: ${'x'.repeat(60_000)}\n\n`, true],
]

test.each(ENDLESS.filter(([, , , isSlow]) => IS_LONG || !isSlow))(
  'an endless %s from %s is cut off, and not asked for again',
  patience,
  async (_, provider, piece) => {
    let requests = 0
    function* endless() {
      if (provider === 'anthropic') yield ANTHROPIC_OPENING
      for (let at = 0; ; at++) yield piece(at)
    }
    const url = await testServer((request, response) => {
      requests++
      void text(request).then(() =>
        Readable.from(endless()).pipe(response.writeHead(200, { 'content-type': 'text/event-stream' })),
      )
    })
    const scratch = testScratch()
    writeFiles(scratch.home, { 'settings.yaml': JSON.stringify({ providers: { anthropic: { url } } }) })
    const env = { ...scratchEnv(scratch, url), ...CAPPED, ANTHROPIC_API_KEY: 'sk-ant-scripted-0123456789' }
    const model = provider === 'anthropic' ? ['--model', 'anthropic/claude-opus-5-5'] : []
    expect(await bridle(['run', ...model, 'Go.'], { env, cwd: scratch.cwd })).toMatchObject(
      failsWith('REPLY_TOO_LARGE'),
    )
    expect(requests).toBe(1)
  },
)
