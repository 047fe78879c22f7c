import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import http from 'node:http'
import https from 'node:https'
import net from 'node:net'
import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { testScratch } from '#testing/harness'
import { startBridle } from '#testing/launch'
import { scratchEnv, writeFiles } from '#testing/scratch'
import { startStrictServer, testServer } from '#testing/strict/server'

const HELLO = 'data: {"choices":[{"delta":{"content":"Hello."},"finish_reason":"stop"}]}\n\n'

function cli(url: string, shared: Record<string, string | undefined> = {}) {
  const scratch = testScratch()
  function bridle(args: string, env = {}, input = '') {
    const { child, done } = startBridle(
      args.split(' '),
      { ...scratchEnv(scratch, url), ...shared, ...env },
      scratch.cwd,
    )
    child.stdin.end(input)
    return done
  }
  return { scratch, bridle }
}

test('login saves a key that run then uses, and pi-ai loads only for its own providers', async () => {
  const { url, requests, violations } = await startStrictServer(() => ({ text: 'Hello.' }))
  const { scratch, bridle } = cli(url, { DEEPSEEK_API_KEY: undefined })
  const spy = `import { registerHooks } from 'node:module'
    registerHooks({ load: (url, context, next) => (console.error(url), next(url, context)) })`
  writeFiles(scratch.root, { 'spy.mjs': spy })
  writeFiles(scratch.home, { 'settings.yaml': `providers: { anthropic: { url: "${url}" } }` })
  const spying = { NODE_OPTIONS: `--import=${pathToFileURL(path.join(scratch.root, 'spy.mjs')).href}` }

  expect(await bridle('run Hi')).toMatchObject({ code: 1, stderr: expect.stringContaining('bridle login deepseek') })
  for (const provider of ['deepseek', 'anthropic'])
    expect(await bridle(`login ${provider}`, {}, `sk-${provider}\n`)).toMatchObject({ code: 0 })
  expect((await bridle('models')).stdout).toMatch(/^anthropic +ready \(saved key\)$/m)

  const direct = await bridle('run --effort low Hi', spying)
  const throughPi = await bridle('run --model anthropic/claude-opus-5-5 Hi', spying)
  expect([direct.stdout, throughPi.stdout, violations]).toEqual(['Hello.\n', 'Hello.\n', []])
  expect([direct, throughPi].map(({ stderr }) => /\/(provider|anthropic)-[\w-]+\.js/.test(stderr))).toEqual([
    false,
    true,
  ])
  expect(requests).toMatchObject([
    { headers: { authorization: 'Bearer sk-deepseek' }, body: { reasoning_effort: 'low' } },
    { headers: { 'x-api-key': 'sk-anthropic' } },
  ])
  expect((await bridle('run --resume last --budget-tokens 10 More')).stderr).toContain('[BUDGET_EXCEEDED]')
})

// Only Linux has a second loopback address, and a system store that a variable can move.
test.runIf(process.platform === 'linux')('the system’s certificates and the proxy variables are honoured', async () => {
  const { root } = testScratch()
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem -subj /CN=test'
  execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=IP:127.0.0.2'], {
    cwd: root,
    stdio: 'ignore',
  })
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(path.join(root, name)))
  const secure = https.createServer({ key, cert }, (_, response) => response.end(HELLO))
  const { host, port } = new URL(await testServer(secure, '127.0.0.2'))
  const tunnels: string[] = []
  const proxy = http.createServer().on('connect', ({ url }, socket) => {
    tunnels.push(url!)
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n')
    socket.pipe(net.connect(Number(port), '127.0.0.2').on('error', () => {})).pipe(socket)
  })
  const proxyUrl = await testServer(proxy)
  const { bridle } = cli(`https://${host}`)

  expect((await bridle('run Hi')).stderr).toContain('is not trusted')
  const trusting = { SSL_CERT_FILE: path.join(root, 'cert.pem'), HTTPS_PROXY: proxyUrl, HTTP_PROXY: proxyUrl }
  expect((await bridle('run Hi', { ...trusting, NO_PROXY: '127.0.0.2' })).stdout).toBe('Hello.\n')
  const local = await testServer((_, response) => response.end(HELLO))
  expect((await bridle('run Hi', { ...trusting, DEEPSEEK_BASE_URL: local })).stdout).toBe('Hello.\n')
  expect(tunnels).toEqual([])
  expect((await bridle('run Hi', trusting)).stdout).toBe('Hello.\n')
  expect(tunnels).toContain(host)
})
