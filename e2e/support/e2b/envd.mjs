// What runs inside a stand-in sandbox: the process and file endpoints of E2B's daemon, on a Unix socket.
import { spawn } from 'node:child_process'
import { on, once } from 'node:events'
import fs from 'node:fs'
import http from 'node:http'
import path from 'node:path'
import { buffer } from 'node:stream/consumers'
import { fileDesc, serviceDesc } from '@bufbuild/protobuf/codegenv2'
import { connectNodeAdapter } from '@connectrpc/connect-node'
import pty from 'node-pty'

// The SDK does not export its protocol, but its code holds the descriptor.
const sdk = fs.readFileSync(new URL('../../../node_modules/e2b/dist/index.mjs', import.meta.url), 'utf8')
const service = serviceDesc(fileDesc(/file_process_process = .*fileDesc\("([^"]+)"/.exec(sdk)[1]), 0)

const running = new Map()
const selected = ({ process }) => running.get(process.selector.value)

async function* start({ process: { cmd, args, envs, cwd = process.env.HOME }, pty: terminal, stdin }) {
  fs.statSync(cwd)
  const env = { ...process.env, ...envs }
  const events = new EventTarget()
  const queue = on(events, 'event')
  const send = (name, value) => events.dispatchEvent(new CustomEvent('event', { detail: { case: name, value } }))
  const data = (name) => (value) => send('data', { output: { case: name, value } })
  const end = (code, signal) => send('end', { exitCode: signal ? -1 : code, exited: !signal })
  const child = terminal
    ? pty.spawn(cmd, args, { cols: terminal.size.cols, rows: terminal.size.rows, cwd, env, encoding: null })
    : spawn(cmd, args, { cwd, env, stdio: [stdin ? 'pipe' : 'ignore', 'pipe', 'pipe'] })
  if (terminal) {
    child.onData(data('pty'))
    child.onExit(({ exitCode, signal }) => end(exitCode, signal))
  } else {
    child.stdin?.on('error', () => {})
    for (const name of ['stdout', 'stderr']) child[name].on('data', data(name))
    child.on('close', end)
  }
  running.set(child.pid, child)
  yield { event: { event: { case: 'start', value: { pid: child.pid } } } }
  for await (const [{ detail }] of queue) {
    yield { event: { event: detail } }
    if (detail.case === 'end') return void running.delete(child.pid)
  }
}

const processes = {
  start,
  sendInput(request) {
    const { case: target, value } = request.input.input
    ;(target === 'pty' ? selected(request) : selected(request).stdin).write(Buffer.from(value))
    return {}
  },
  closeStdin: (request) => (selected(request).stdin.end(), {}),
  update: (request) => (selected(request).resize(request.pty.size.cols, request.pty.size.rows), {}),
}

async function files(request, response) {
  const url = new URL(request.url, 'http://envd')
  const named = url.searchParams.get('path')
  if (url.pathname === '/health') return response.writeHead(204).end()
  if (request.method === 'GET') return response.end(fs.readFileSync(named))
  const form = await new Response(await buffer(request), { headers: request.headers }).formData()
  const written = []
  for (const part of form.getAll('file')) {
    const file = named ?? part.name
    fs.mkdirSync(path.dirname(file), { recursive: true })
    fs.writeFileSync(file, await part.bytes())
    written.push({ path: file, name: path.basename(file), type: 'file' })
  }
  response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(written))
}

const handler = connectNodeAdapter({
  routes: (router) => router.service(service, processes),
  jsonOptions: { ignoreUnknownFields: false },
  fallback: (request, response) =>
    void files(request, response).catch(({ code, message }) =>
      response.writeHead(code === 'ENOENT' ? 404 : 500).end(JSON.stringify({ message })),
    ),
})
await once(http.createServer(handler).listen('/tmp/.envd'), 'listening')
console.log('ready')
