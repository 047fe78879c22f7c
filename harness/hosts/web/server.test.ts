import { once } from 'node:events'
import http from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { WebSocket, type ClientOptions } from 'ws'
import { connect } from '#api/client'
import { socketAddress } from '#api/web-address'
import { testHarness } from '#testing/harness'
import { startWebServer } from './server.ts'

async function serve() {
  const { ctx } = await testHarness({ profile: 'web' })
  const server = await startWebServer(ctx.api, 0)
  onTestFinished(() => server.close())
  const { url, secret } = socketAddress(server.url)
  const open = async (options: ClientOptions, protocol: string | string[] = secret) => {
    const socket = new WebSocket(url, protocol, options)
    await once(socket, 'open')
    return socket
  }
  const get = async (path: string, headers = {}) => {
    const [response] = await once(http.get(server.url, { path, headers }), 'response')
    return response.resume() as http.IncomingMessage
  }
  return { open, get, secret, origin: new URL(server.url).origin }
}

test('the API needs the secret, our own origin and a loopback host', async () => {
  const { open, origin, secret } = await serve()
  await expect(open({ origin }, [])).rejects.toThrow(/401/)
  await expect(open({ origin }, (await serve()).secret)).rejects.toThrow(/401/)
  await expect(open({ origin: 'http://localhost:1' })).rejects.toThrow(/401/)
  await expect(open({ origin: 'http://other.test', headers: { host: 'other.test' } })).rejects.toThrow(/401/)
  expect((await open({ origin })).protocol).toBe(secret)
})

test('frames that make no sense do not end the host', async () => {
  const socket = await (await serve()).open({})
  const frames = [
    '',
    '{',
    'null',
    '[]',
    '{"t":"q","m":"constructor"}',
    '{"t":"q","m":"call","i":"1","a":7}',
    '{"t":"q","m":"nothing"}',
    '{"t":"s","i":"2","e":1}',
  ]
  for (const frame of frames) socket.send(frame)
  const client = connect({
    send: (text) => socket.send(text),
    onMessage: (listener) => socket.on('message', (data: Buffer) => listener(data.toString())),
  })
  expect(await client.call('projects.list', {})).toEqual([])
})

test('only the window’s own files are served, under a strict policy', async () => {
  const { get } = await serve()
  expect((await get('/')).headers['content-security-policy']).toContain("default-src 'none'; script-src 'self';")
  expect((await get('/', { host: 'other.test' })).statusCode).toBe(403)
  for (const path of ['/../cli/main.js', '/assets/../../cli/main.js', '/%2e%2e/cli/main.js']) {
    expect((await get(path)).statusCode).toBe(404)
  }
})
