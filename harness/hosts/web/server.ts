import { hash, randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import http from 'node:http'
import type { AddressInfo } from 'node:net'
import { WebSocketServer, type WebSocket } from 'ws'
import { hostQuery, MAX_MESSAGE_BYTES, MAX_UNSENT_BYTES, type Served } from '../served.ts'
import { rendererFile } from '../renderer-files.ts'

export interface WebServer {
  /** Holds the secret: whoever has it can run commands as this user. */
  url: string
  close(): void
}

/** Any port, so that a tunnel works. Any other name could be someone's DNS record pointing here. */
const isLoopbackHost = (host = ''): boolean => /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(host)

const isSame = (a: string, b: string): boolean =>
  timingSafeEqual(hash('sha256', a, 'buffer'), hash('sha256', b, 'buffer'))

function attach(api: Served, socket: WebSocket): void {
  const stop = api.serve(
    {
      send: (text) => (socket.bufferedAmount > MAX_UNSENT_BYTES ? socket.terminate() : socket.send(text)),
      onMessage: (listener) => socket.on('message', (data: Buffer) => listener(data.toString())),
    },
    () => socket.close(),
  )
  socket.on('close', stop).on('error', () => socket.terminate())
}

export async function startWebServer(api: Served, port: number): Promise<WebServer> {
  const secret = randomBytes(32).toString('base64url')
  const server = http.createServer((request, response) => {
    if (!isLoopbackHost(request.headers.host)) return void response.writeHead(403).end()
    void rendererFile(request.url?.split('?')[0] ?? '').then(({ status, headers, body }) =>
      response.writeHead(status, headers).end(body),
    )
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  const sockets = new WebSocketServer({
    server,
    path: '/api',
    maxPayload: MAX_MESSAGE_BYTES,
    verifyClient: ({ req: { headers } }: { req: http.IncomingMessage }) =>
      isLoopbackHost(headers.host) &&
      // Every browser sends an Origin; a program that sends none is no web page.
      (headers.origin === undefined || headers.origin === `http://${headers.host}`) &&
      isSame(headers['sec-websocket-protocol'] ?? '', secret),
  })
  sockets.on('connection', (socket) => attach(api, socket))
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/${hostQuery(api.host)}#secret=${secret}`,
    close() {
      for (const socket of sockets.clients) socket.terminate()
      server.close().closeAllConnections()
    },
  }
}
