import dns from 'node:dns/promises'
import type http from 'node:http'
import { brotliCompressSync, gzipSync } from 'node:zlib'
import * as fc from 'fast-check'
import { afterEach, expect, test, vi } from 'vitest'
import type { ApprovalAnswer } from '#api/approvals'
import { answerApprovals } from '#testing/answering'
import { callTool } from '#testing/call-tool'
import { testHarness } from '#testing/harness'
import { testServer } from '#testing/strict/server'
import { isPrivateAddress, looksPrivate } from './providers/address.ts'

afterEach(() => void vi.restoreAllMocks())

/** Every request in this file goes to a server of the test's own, on loopback, and no name reaches real DNS. */
async function setUp(listener: http.RequestListener, env = {}) {
  const paths: string[] = []
  const origin = await testServer((request, response) => {
    paths.push(request.url!)
    listener(request, response)
  })
  const lookup = vi.spyOn(dns, 'lookup').mockResolvedValue([{ address: '127.0.0.1', family: 4 }] as never)
  const { ctx, newAgent } = await testHarness({ profile: 'web', env })
  const agent = await newAgent()
  let answers: ApprovalAnswer[] = []
  const asked = answerApprovals(ctx, () => answers.shift() ?? { allow: false })
  async function fetch(url: string, given: ApprovalAnswer[] = [{ allow: 'once' }], more = {}) {
    answers = given
    const result = await callTool(ctx, agent, 'web_fetch', { url, ...more })
    return { ...result, asked: asked.splice(0).flatMap(({ needs }) => needs) }
  }
  return { ctx, agent, origin, paths, lookup, fetch }
}

const html =
  (body: string): http.RequestListener =>
  (_, response) =>
    response.setHeader('content-type', 'text/html').end(body)

test('addresses are classified, in every spelling', async () => {
  const inside = `127.0.0.1 0.0.0.0 10.1.2.3 172.31.255.255 192.168.0.1 169.254.169.254 100.100.100.200 168.63.129.16 224.0.0.1
    255.255.255.255 198.18.0.1 0x7f.1 2130706433 017700000001 [::1] [::] [fe80::1] [fd00:ec2::254] [::ffff:10.0.0.1] [::10.0.0.1]
    [64:ff9b::10.0.0.1] [2002:a00:1::] [fec0::1] localhost LOCALHOST. app.localhost intranet nas.local metadata.google.internal`
  const outside =
    '1.1.1.1 172.32.0.1 [2606:4700::1111] [::ffff:8.8.8.8] [64:ff9b::8.8.8.8] example.com localhost.example.com'
  const wrong = (hosts: string, expected: boolean) =>
    hosts.split(/\s+/).filter((host) => looksPrivate(new URL(`http://${host}/`)) !== expected)
  expect([...wrong(inside, true), ...wrong(outside, false)]).toEqual([])
  const sameInIpv6 = fc.property(fc.ipV4(), fc.constantFrom('::ffff:', '64:ff9b::'), (address, prefix) => {
    expect(isPrivateAddress(prefix + address)).toBe(isPrivateAddress(address))
  })
  await fc.assert(sameInIpv6, { seed: 1 })
})

test('a page comes back as Markdown, without its furniture', async () => {
  const prose = `<p>${'Call __init__ first, and then the rest, as the <a href="../api">reference</a> says. '.repeat(12)}</p>`
  const { fetch, origin } = await setUp(
    html(`<title>Guide</title><nav><a href="/">Home page</a></nav><script>track()</script><article><h2>Set up</h2>${prose}
      <pre class="language-js"><span>const a</span> = 1 &lt; 2\nrun(a)</pre>
      <table><thead><tr><th>Name<th>Default</thead><tr><td>size<td>3</table></article><footer>Cookies</footer>`),
  )
  const { text } = await fetch(`${origin}/docs/guide/`)
  for (const part of [
    '# Guide',
    '## Set up',
    'Call __init__',
    `[reference](${origin}/docs/api)`,
    '```js\nconst a = 1 < 2\nrun(a)\n```',
  ]) {
    expect(text).toContain(part)
  }
  expect(text).toMatch(/\| size +\| 3 +\|/)
  expect(text).not.toMatch(/track|Home page|Cookies/)
})

test('encodings, compression, pages, images and what is not text', async () => {
  const dot = Buffer.from(
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
    'base64',
  )
  const answers: Record<string, [http.OutgoingHttpHeaders, Buffer | string]> = {
    '/gbk': [{ 'content-type': 'text/html' }, Buffer.from('<meta charset=gbk><main>\xc4\xe3\xba\xc3</main>', 'latin1')],
    '/latin': [
      { 'content-type': 'text/plain; charset="ISO-8859-1"', 'content-encoding': 'br' },
      brotliCompressSync(Buffer.from('café', 'latin1')),
    ],
    '/long': [{ 'content-encoding': 'gzip' }, gzipSync(`${'a'.repeat(30_000)}the end`)],
    '/bomb': [{ 'content-encoding': 'gzip' }, gzipSync(Buffer.alloc(50e6))],
    '/zip': [{ 'content-type': 'application/zip' }, 'PK\0\0'],
    '/dot': [{ 'content-type': 'image/png' }, dot],
  }
  const { fetch, origin, agent } = await setUp(({ url }, response) => {
    const [headers, body] = answers[url!] ?? [{}, 'No such page']
    response.writeHead(answers[url!] ? 200 : 404, headers).end(body)
  })
  expect((await fetch(`${origin}/gbk`, [{ allow: 'session' }])).text).toContain('你好')
  expect((await fetch(`${origin}/latin`)).text).toContain('café')
  expect((await fetch(`${origin}/long`)).text).toContain('Go on with offset 30000')
  expect((await fetch(`${origin}/long`, [], { offset: 30_000 })).text).toMatch(/\n\nthe end$/)
  expect((await fetch(`${origin}/bomb`)).errorCode).toBe('TOO_LARGE')
  expect((await fetch(`${origin}/zip`)).errorCode).toBe('NOT_TEXT')
  expect(await fetch(`${origin}/gone`)).toMatchObject({ errorCode: 'HTTP_ERROR', text: expect.stringContaining('404') })
  await fetch(`${origin}/dot`)
  expect(JSON.stringify(agent.session.events.at(-1))).toContain('"mediaType":"image/png"')
})

test('nothing is looked up or sent before the person agrees, and a rule covers one origin', async () => {
  const { fetch, origin, paths, lookup } = await setUp((_, response) => response.end('ok'))
  const other = await testServer((_, response) => response.end('other'))
  expect(await fetch(origin, [])).toMatchObject({
    errorCode: 'DENIED',
    asked: [{ kind: 'host', origin, private: true }],
  })
  for (const url of ['file:///notes.txt', 'nonsense', origin.replace('//', '//me:secret@')])
    expect((await fetch(url)).errorCode).toBe('BAD_URL')
  expect([paths, lookup.mock.calls]).toEqual([[], []])
  await fetch(origin, [{ allow: 'project' }])
  expect(await fetch(`${origin}/again`, [])).toMatchObject({ errorCode: undefined, asked: [] })
  expect((await fetch(other, [])).errorCode).toBe('DENIED')
})

test('a public name at a private address needs leave of its own, and is resolved once', async () => {
  const { fetch, origin, paths, lookup, ctx, agent } = await setUp(({ headers }, response) =>
    response.end(headers.host),
  )
  const named = origin.replace('127.0.0.1', 'docs.test')
  const refused = await fetch(named, [{ allow: 'session' }])
  expect(refused.asked.map((need) => 'private' in need)).toEqual([false, true])
  ctx.sandbox.setMode(agent, 'danger-full-access')
  expect([refused.errorCode, (await fetch(named, [])).errorCode, paths]).toEqual(['DENIED', 'DENIED', []])
  lookup.mockClear()
  // Only the checked answer knows this name, so the socket must have used it.
  expect((await fetch(named)).text).toContain(new URL(named).host)
  expect(lookup).toHaveBeenCalledOnce()
})

test('each redirect is checked, and there is a limit', async () => {
  let reached = 0
  const other = await testServer((_, response) => response.end(`visit ${++reached}`))
  const targets: Record<string, string> = { '/away': other, '/loop': '/loop', '/file': 'file:///notes.txt' }
  const { fetch, origin, paths } = await setUp(({ url }, response) =>
    response.writeHead(302, { location: targets[url!] }).end(),
  )
  const refused = await fetch(`${origin}/away`, [{ allow: 'session' }])
  expect(refused).toMatchObject({ errorCode: 'DENIED', asked: [{ origin }, { origin: other, private: true }] })
  expect((await fetch(`${origin}/away`)).text).toMatch(new RegExp(`^From ${other}.*visit 1$`, 's'))
  expect((await fetch(`${origin}/file`)).errorCode).toBe('BAD_URL')
  expect((await fetch(`${origin}/loop`)).errorCode).toBe('TOO_MANY_REDIRECTS')
  expect(paths.filter((path) => path === '/loop')).toHaveLength(6)
})

test('a proxy is used, and an agent with the network is not asked about a public host', async () => {
  const proxy = await testServer(({ url }, response) => response.end(`proxied ${url}`))
  const { fetch, lookup, ctx, agent } = await setUp(html(''), { HTTP_PROXY: proxy.replace('127.0.0.1', 'localhost') })
  lookup.mockRejectedValue(new Error('ENOTFOUND'))
  expect(await fetch('http://docs.test/a')).toMatchObject({
    text: expect.stringContaining('proxied http://docs.test/a'),
    asked: [{ kind: 'host' }],
  })
  ctx.sandbox.grant(agent, { kind: 'network' })
  expect(await fetch('http://docs.test/b', [])).toMatchObject({ errorCode: undefined, asked: [] })
})

test('a stop ends a request that hangs', async () => {
  const stop = new AbortController()
  const { ctx, agent, origin } = await setUp((_, response) =>
    response.write('a', () => stop.abort(new Error('Stopped.'))),
  )
  ctx.approvals.allowInAdvance([{ need: { kind: 'host', origin, private: true } }])
  expect((await callTool(ctx, agent, 'web_fetch', { url: origin }, stop.signal)).text).toBe('Stopped.')
})
