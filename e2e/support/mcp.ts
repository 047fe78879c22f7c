import { spawn } from 'node:child_process'
import { hash } from 'node:crypto'
import { once } from 'node:events'
import http from 'node:http'
import type { AddressInfo } from 'node:net'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import { endProcess } from './launch.ts'
import { ROOT } from './programs.ts'

const EVERYTHING = path.join(ROOT, 'node_modules/@modelcontextprotocol/server-everything/dist/index.js')

export const everything = { command: process.execPath, args: [EVERYTHING, 'stdio'] }
export const odd = (more = 0) => ({
  command: process.execPath,
  args: [path.join(ROOT, 'e2e/support/odd-mcp-server.mjs'), more],
})
export const mcpJson = (mcpServers: object) => JSON.stringify({ mcpServers })

async function listen(server: http.Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return (server.address() as AddressInfo).port
}

/** The reference server over streamable HTTP. */
export async function startEverything(port?: number) {
  if (!port) {
    const probe = http.createServer()
    port = await listen(probe)
    await once(probe.close(), 'close')
  }
  // Left to itself it listens on every interface, and one of its tools gives out its environment.
  const onLoopback = `import net from 'node:net'; const { listen } = net.Server.prototype; net.Server.prototype.listen = function (port, done) { return listen.call(this, port, '127.0.0.1', done) }`
  const args = ['--import', `data:text/javascript,${encodeURIComponent(onLoopback)}`, EVERYTHING, 'streamableHttp']
  const child = spawn(process.execPath, args, { env: { PORT: `${port}` }, stdio: ['ignore', 'ignore', 'pipe'] })
  await once(child.stderr, 'data')
  return { port, url: `http://127.0.0.1:${port}/mcp`, stop: () => endProcess(child, 'SIGKILL') }
}

/** An authorisation server that consents at once, and that guards the MCP server at `port`. Refresh tokens work once. */
export async function startGuard(port: number) {
  const state = { access: '', refresh: '', refreshes: 0 }
  let asked = new URLSearchParams()
  let redirects: string[] = []
  async function answer(request: http.IncomingMessage, response: http.ServerResponse) {
    const { pathname, searchParams } = new URL(request.url!, origin)
    const json = (body: object, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
    if (pathname === '/resource') return json({ resource: `${origin}/mcp`, authorization_servers: [origin] })
    if (pathname === '/.well-known/oauth-authorization-server') {
      const endpoints = ['authorization', 'token', 'registration'].map((name) => [
        `${name}_endpoint`,
        `${origin}/${name}`,
      ])
      return json({
        issuer: origin,
        ...Object.fromEntries(endpoints),
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
      })
    }
    if (pathname === '/registration') {
      const client = JSON.parse(await text(request))
      redirects = client.redirect_uris
      return json({ ...client, client_id: 'client-1' }, 201)
    }
    if (pathname === '/authorization' && redirects.includes(searchParams.get('redirect_uri')!)) {
      asked = searchParams
      return response.writeHead(302, { location: `${redirects[0]}?code=code-1&state=${asked.get('state')}` }).end()
    }
    if (pathname === '/token') {
      const form = new URLSearchParams(await text(request))
      const isProven =
        form.get('code') === 'code-1' &&
        hash('sha256', form.get('code_verifier')!, 'base64url') === asked.get('code_challenge')
      const isValid =
        (isProven || form.get('refresh_token') === state.refresh) && form.get('resource') === `${origin}/mcp`
      if (!isValid) return json({ error: 'invalid_grant' }, 400)
      Object.assign(state, {
        access: crypto.randomUUID(),
        refresh: crypto.randomUUID(),
        refreshes: state.refreshes + Number(!isProven),
      })
      return json({ access_token: state.access, refresh_token: state.refresh, token_type: 'Bearer' })
    }
    if (pathname !== '/mcp') return json({}, 404)
    if (request.headers.authorization !== `Bearer ${state.access}`) {
      return response.writeHead(401, { 'www-authenticate': `Bearer resource_metadata="${origin}/resource"` }).end()
    }
    const { method, headers } = request
    const onward = http.request({ host: '127.0.0.1', port, path: '/mcp', method, headers }, (reply) => {
      response.writeHead(reply.statusCode!, reply.headers).flushHeaders()
      reply.on('error', () => response.destroy()).pipe(response)
    })
    return request.pipe(onward.on('error', () => response.destroy()))
  }
  const server = http.createServer((request, response) => void answer(request, response))
  const origin = `http://127.0.0.1:${await listen(server)}`
  return { url: `${origin}/mcp`, state, stop: () => server.close().closeAllConnections() }
}
