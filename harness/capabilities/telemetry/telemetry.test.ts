import { once } from 'node:events'
import http from 'node:http'
import { text } from 'node:stream/consumers'
import { expect, onTestFinished, test } from 'vitest'
import { ask, testHarness } from '#testing/harness'
import { call } from '#testing/scripted-model'

const KEY = 'a-private-value-4711'

async function traceOf(config?: object) {
  const bodies: string[] = []
  const types: unknown[] = []
  const collector = http.createServer((request, response) => {
    types.push(request.headers['content-type'])
    void text(request).then((body) => (bodies.push(body), response.end()))
  })
  await once(collector.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => collector.close().closeAllConnections())
  const url = `http://127.0.0.1:${(collector.address() as { port: number }).port}/v1/traces`
  const { newAgent, dispose } = await testHarness({
    patch: config ? [{ id: 'telemetry', config: { url, ...config } }] : [],
    env: { SHOP_TOKEN: KEY, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: url },
    script: [
      call('subagent', { prompt: 'Look' }),
      call('read', { path: 'no-such-file' }),
      { text: 'Nothing there' },
      { text: 'All done' },
    ],
  })
  await ask(await newAgent(), `My words, and ${KEY}`)
  await dispose()
  return { sent: bodies.join('\n'), bodies, types }
}

test('nothing is sent by default, whatever the environment says', async () => {
  expect((await traceOf()).bodies).toEqual([])
})

test('a turn is one trace of agents, requests and calls, without content', async () => {
  const { bodies, sent } = await traceOf({ protocol: 'http/json' })
  const spans = bodies.flatMap((body) => JSON.parse(body).resourceSpans[0].scopeSpans[0].spans)
  const pathOf = (span): string =>
    (span.parentSpanId ? `${pathOf(spans.find(({ spanId }) => spanId === span.parentSpanId))} > ` : '') + span.name
  const [top, child] = ['invoke_agent standard', 'invoke_agent standard > invoke_agent standard']
  expect(spans.map(pathOf)).toEqual([
    `${top} > chat deepseek-flash`,
    `${child} > chat deepseek-flash`,
    `${child} > execute_tool read`,
    `${child} > chat deepseek-flash`,
    child,
    `${top} > execute_tool subagent`,
    `${top} > chat deepseek-flash`,
    top,
  ])
  expect(spans[0].attributes).toContainEqual({ key: 'gen_ai.usage.output_tokens', value: { intValue: 20 } })
  expect(spans[2].status.code).toBe(2)
  expect(sent).not.toMatch(/My words|no-such-file|Nothing there|All done/)
})

test('content goes out when asked for, with secrets masked', async () => {
  const { sent, types } = await traceOf({ content: true })
  expect(types[0]).toBe('application/x-protobuf')
  for (const words of ['My words', 'no-such-file', 'All done']) expect(sent).toContain(words)
  expect(sent).not.toContain(KEY)
})
