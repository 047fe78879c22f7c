import { expect, test } from 'vitest'
import { cliWorld } from '#testing/cli'
import { startBridle } from '#testing/launch'

test('it keeps to JSON-RPC 2.0: errors, notifications and batches', async () => {
  const { child, done } = startBridle(['rpc'], (await cliWorld([])).env)
  const request = (id: unknown, method: string, params?: unknown) => ({ jsonrpc: '2.0', id, method, params })
  const messages = [
    request(1, 'viewState.set', { key: 'k', value: 'a\u2028b' }),
    request('two', 'viewState.get', { key: 'k' }),
    request(3, 'constructor'),
    request(4, 'sessions.get', { id: 5 }),
    request(5, 'sessions.get', { id: 'nope' }),
    request(6, 'subscribe', { id: 'mine', feed: 'requests.watch' }),
    request(7, 'requests.watch'),
    { id: 8, method: 'host.info' },
    request(undefined, 'no.such'),
    [request(undefined, 'host.info')],
    [request(9, 'projects.list'), 1],
    [],
  ]
  child.stdin.end(`\uFEFF${messages.map((message) => JSON.stringify(message)).join('\r\n')}\n\n{oops`)
  const { code, stdout } = await done
  const answers = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  const failed = (id: unknown, number: number, name: string) => ({
    jsonrpc: '2.0',
    id,
    error: { code: number, message: expect.any(String), data: { code: name } },
  })
  const expected = [
    { jsonrpc: '2.0', id: 1, result: null },
    { jsonrpc: '2.0', id: 'two', result: 'a\u2028b' },
    failed(3, -32601, 'NO_ENDPOINT'),
    failed(4, -32602, 'BAD_INPUT'),
    failed(5, -32000, 'NO_SESSION'),
    { jsonrpc: '2.0', method: 'push', params: { id: 'mine', value: [] } },
    { jsonrpc: '2.0', id: 6, result: null },
    failed(7, -32601, 'NO_ENDPOINT'),
    failed(8, -32600, 'BAD_REQUEST'),
    [{ jsonrpc: '2.0', id: 9, result: [] }, failed(null, -32600, 'BAD_REQUEST')],
    failed(null, -32600, 'BAD_REQUEST'),
    failed(null, -32700, 'NOT_JSON'),
  ]
  expect(answers).toEqual(expect.arrayContaining(expected))
  expect([code, answers.length]).toEqual([0, expected.length])
})

test('a message over the limit ends it, with the reason', async () => {
  const { child, done } = startBridle(['rpc'], (await cliWorld([])).env)
  child.stdin.on('error', () => {}).end('x'.repeat(65 * 2 ** 20))
  expect(await done).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining('over 64 MB') })
})
