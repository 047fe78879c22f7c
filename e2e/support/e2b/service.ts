import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import http from 'node:http'
import type { AddressInfo } from 'node:net'
import path from 'node:path'
import { buffer } from 'node:stream/consumers'
import { rgPath } from '@vscode/ripgrep'
import { onTestFinished } from 'vitest'
import { ROOT } from '../programs.ts'

const KEY = 'e2b_0123456789abcdef0123456789abcdef01234567'

/** A namespace with no network, whose /tmp is a scratch folder. So a test's project has other files there. */
async function startSandbox(settings: { allow_internet_access: boolean }) {
  const folder = fs.mkdtempSync('/tmp/bridle-e2b-')
  const PATH = [path.dirname(rgPath), path.dirname(process.execPath), `${ROOT}/node_modules/.bin`, '/usr/bin:/bin']
  // A login shell takes its PATH from the profile.
  fs.writeFileSync(path.join(folder, '.profile'), `PATH='${PATH.join(':')}'`)
  const mounts = ['--ro-bind', '/', '/', '--bind', folder, '/tmp', '--ro-bind', ROOT, ROOT]
  const rest = '--dev /dev --proc /proc --unshare-pid --unshare-net --die-with-parent'.split(' ')
  const daemon = spawn('bwrap', [...mounts, ...rest, process.execPath, path.join(import.meta.dirname, 'envd.mjs')], {
    env: { HOME: '/tmp', PATH: '/usr/bin:/bin' },
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const exited = once(daemon, 'close')
  await once(daemon.stdout, 'data')
  const sandbox = {
    settings,
    isOnline: settings.allow_internet_access,
    isRunning: true,
    renewals: 0,
    socketPath: path.join(folder, '.envd'),
    async kill() {
      sandbox.isRunning = false
      daemon.kill('SIGKILL')
      await exited
      fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 })
    },
  }
  return sandbox
}

/** Stands in for E2B's API and proxy on loopback. It records the firewall's setting, and enforces none. */
export async function startE2b() {
  const sandboxes: Awaited<ReturnType<typeof startSandbox>>[] = []
  /** The body of every request. */
  const received: Buffer[] = []

  async function serve(request: http.IncomingMessage, response: http.ServerResponse) {
    const { method, url = '', headers } = request
    const body = await buffer(request)
    received.push(body)
    const reply = (code: number, value: object = {}) =>
      response.writeHead(code, { 'content-type': 'application/json' }).end(JSON.stringify({ code, ...value }))
    const [, id = headers['e2b-sandbox-id'], action] = /^\/sandboxes\/(\d+)\/?(\w*)/.exec(url) ?? []
    const sandbox = sandboxes[Number(id)]
    if (headers['e2b-sandbox-id']) {
      if (!sandbox?.isRunning) return reply(502, { message: 'The sandbox was not found' })
      const forwarded = http.request({ socketPath: sandbox.socketPath, method, path: url, headers }, (answer) =>
        answer.on('error', () => response.destroy()).pipe(response.writeHead(answer.statusCode!, answer.headers)),
      )
      return forwarded.on('error', () => response.destroy()).end(body)
    }
    if (headers['x-api-key'] !== KEY) return reply(401, { message: 'Invalid API key' })
    if (url === '/v2/sandboxes') {
      const count = sandboxes.push(await startSandbox(JSON.parse(String(body))))
      return reply(201, { sandboxID: String(count - 1), envdVersion: '0.6.4', envdAccessToken: 'token' })
    }
    if (!sandbox?.isRunning) return reply(404, { message: 'Not found' })
    if (method === 'DELETE') await sandbox.kill()
    else if (action === 'network') sandbox.isOnline = JSON.parse(String(body)).allow_internet_access
    else if (action === 'timeout') sandbox.renewals++
    return response.writeHead(204).end()
  }

  const server = http.createServer((request, response) => void serve(request, response).catch(() => response.destroy()))
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(async () => {
    await Promise.all(sandboxes.map((sandbox) => sandbox.kill()))
    server.close().closeAllConnections()
  })
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  return { sandboxes, received, env: { E2B_API_KEY: KEY, E2B_API_URL: url, E2B_SANDBOX_URL: url } }
}
