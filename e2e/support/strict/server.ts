import { once } from 'node:events'
import http from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { testHarness } from '../harness.ts'
import { anthropicFormat, type MessagesBody } from './anthropic.ts'
import { deepseekFormat, type ChatBody } from './deepseek.ts'
import { parseStrictly, Refusal, type StrictReply, type WireFormat } from './wire.ts'

type StrictRequest = { raw: string; headers: http.IncomingHttpHeaders } & (
  { format: 'deepseek'; body: ChatBody } | { format: 'anthropic'; body: MessagesBody }
)

type Script = StrictReply[] | ((request: StrictRequest) => StrictReply)

/** A loopback server that is closed when the test ends. Returns its origin. */
export async function testServer(listener: http.RequestListener | http.Server, host = '127.0.0.1'): Promise<string> {
  const server = typeof listener === 'function' ? http.createServer(listener) : listener
  await once(server.listen(0, host), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://${host}:${(server.address() as AddressInfo).port}`
}

/** Speaks DeepSeek's and Anthropic's formats, and refuses what they refuse. Requests without tools get a summary. */
export async function startStrictServer(script: Script, window = Infinity) {
  const formats = { deepseek: deepseekFormat(), anthropic: anthropicFormat }
  /** Those that offered tools and were accepted. */
  const requests: StrictRequest[] = []
  const violations: string[] = []

  async function serve(incoming: http.IncomingMessage, response: http.ServerResponse) {
    const name = incoming.url!.includes('/v1/messages') ? 'anthropic' : 'deepseek'
    const format = formats[name] as WireFormat<unknown>
    const raw = await text(incoming)
    const fail = (status: number, body: unknown, headers = {}) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body))
    let request: StrictRequest
    try {
      request = { format: name, raw, headers: incoming.headers, body: parseStrictly(raw) } as StrictRequest
      format.check(request.body, incoming.headers)
    } catch (error) {
      violations.push(`${name}: ${error instanceof Refusal ? error.message : (error as Error).stack}`)
      return fail(400, format.errorBody((error as Error).message))
    }
    const tokens = Math.ceil(raw.length / 4)
    if (tokens > window) return fail(400, format.errorBody(format.overflow(tokens, window)))

    const pick = (): StrictReply => {
      if (!request.body.tools) return { text: 'A summary.' }
      const index = requests.push(request) - 1
      return typeof script === 'function'
        ? script(request)
        : (script[index] ?? { status: 400, body: 'The script has ended.' })
    }
    const reply = pick()
    if (reply.status) {
      const body = reply.body ?? 'scripted failure'
      return fail(reply.status, typeof body === 'string' ? format.errorBody(body) : body, reply.headers)
    }
    const { opening, ending } = format.frames(reply, request.body, tokens)
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    await new Promise((written) => response.write(opening.join(''), written))
    await reply.hold
    if (reply.drop) return response.destroy()
    return response.end(reply.streamError ? format.errorFrame : reply.unfinished ? '' : ending.join(''))
  }

  const url = await testServer((incoming, response) => void serve(incoming, response).catch(() => response.destroy()))
  return { url, requests, violations }
}

export const FLASH = { provider: 'deepseek', id: 'deepseek-flash' }
export const OPUS = { provider: 'anthropic', id: 'claude-opus-5-5' }

type Options = NonNullable<Parameters<typeof testHarness>[0]> & { settings?: object; window?: number }

/** The real harness with both providers pointed at a strict server, and with retries that hardly wait. */
export async function strictHarness(script: Script, { settings, window, ...options }: Options = {}) {
  const server = await startStrictServer(script, window)
  const harness = await testHarness({
    ...options,
    env: { DEEPSEEK_BASE_URL: server.url, ANTHROPIC_API_KEY: 'sk-ant-scripted-0123456789', ...options.env },
    homeFiles: { 'settings.yaml': JSON.stringify({ providers: { anthropic: { url: server.url } }, ...settings }) },
    patch: [{ id: 'retry', config: { firstDelayMs: 1, maxDelayMs: 1 } }, ...(options.patch ?? [])],
  })
  const agentOn = (model: { provider: string; id: string; effort?: string }) =>
    harness.ctx.agents.create({ cwd: harness.cwd, model })
  return { ...harness, server, agentOn }
}
