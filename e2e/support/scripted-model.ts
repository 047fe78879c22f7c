import { once } from 'node:events'
import http from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'

export interface ScriptedReply {
  text?: string
  reasoning?: string
  calls?: { tool: string; args?: unknown; rawArguments?: string; id?: string }[]
  finish?: string
  /** Characters in each delta. */
  piece?: number
  /** Awaited after the deltas and before the finish. A promise that never settles holds the stream open. */
  hold?: Promise<unknown>
  /** Cuts the connection in place of the finish. */
  drop?: boolean
  /** An HTTP error in place of a stream. */
  status?: number
  headers?: Record<string, string>
  body?: unknown
}

export interface WireMessage {
  role: string
  content: string
  reasoning_content?: string
  tool_call_id?: string
  tool_calls?: { id: string; function: { name: string; arguments: string } }[]
}

export interface WireRequest {
  /** The body as it was sent. */
  raw: string
  model: string
  messages: WireMessage[]
  tools?: { function: { name: string; description: string; parameters: unknown } }[]
}

/** Replies in order, or a function that picks one for each request. */
export type Script = ScriptedReply[] | ((request: WireRequest) => ScriptedReply | Promise<ScriptedReply>)

/** Answers the requests that offer no tools: those for titles and summaries. */
export type Aside = (request: WireRequest) => ScriptedReply | Promise<ScriptedReply>

/** Titles are refused, so that a session goes by its first message unless a test says otherwise. */
const oneWord: Aside = ({ messages }) =>
  messages[0]?.content.startsWith('Write a title') ? { status: 400 } : { text: 'Title' }

export interface ScriptedModel {
  url: string
  /** The requests that offered tools. Others are not recorded. */
  requests: WireRequest[]
  close(): void
}

export const call = (tool: string, args: unknown = {}): ScriptedReply => ({ calls: [{ tool, args }] })

const frame = (body: object) => `data: ${JSON.stringify(body)}\n\n`
const delta = (value: object, finish: string | null = null) =>
  frame({ choices: [{ index: 0, delta: value, finish_reason: finish }] })

function* pieces(whole = '', size = Infinity) {
  for (let at = 0; at < whole.length; at += size) yield whole.slice(at, at + size)
}

function* deltas({ reasoning, text, calls = [], piece }: ScriptedReply) {
  yield ': keep-alive\n\n'
  for (const part of pieces(reasoning, piece)) yield delta({ reasoning_content: part })
  for (const part of pieces(text, piece)) yield delta({ content: part })
  for (const [index, { tool, args = {}, rawArguments, id = `call_${crypto.randomUUID()}` }] of calls.entries()) {
    yield delta({ tool_calls: [{ index, id, type: 'function', function: { name: tool, arguments: '' } }] })
    for (const part of pieces(rawArguments ?? JSON.stringify(args), piece)) {
      yield delta({ tool_calls: [{ index, function: { arguments: part } }] })
    }
  }
}

async function answer(response: http.ServerResponse, reply: ScriptedReply, request: WireRequest) {
  if (reply.status) {
    response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers })
    return response.end(JSON.stringify(reply.body ?? { error: { message: 'scripted failure' } }))
  }
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  await new Promise((written) => response.write([...deltas(reply)].join(''), written))
  await reply.hold
  if (reply.drop) return response.destroy()
  const usage = { prompt_tokens: Math.ceil(request.raw.length / 4), completion_tokens: 20 }
  const finish = reply.finish ?? (reply.calls ? 'tool_calls' : 'stop')
  return response.end(`${delta({}, finish)}${frame({ choices: [], usage })}data: [DONE]\n\n`)
}

/** A chat-completions server on loopback that stands in for the model, and for nothing else. */
export async function startScriptedModel(script: Script, aside: Aside = oneWord): Promise<ScriptedModel> {
  const requests: WireRequest[] = []
  const pick = async (request: WireRequest): Promise<ScriptedReply> => {
    if (!request.tools) return aside(request)
    const index = requests.push(request) - 1
    if (typeof script === 'function') return script(request)
    return script[index] ?? { status: 400, body: { error: { message: 'The script has no more replies.' } } }
  }
  const server = http.createServer((incoming, response) => {
    text(incoming)
      .then(async (raw) => {
        const request = { ...JSON.parse(raw), raw } as WireRequest
        await answer(response, await pick(request), request)
      })
      .catch((error: unknown) => response.destroy(error as Error))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`
  return { url, requests, close: () => server.close().closeAllConnections() }
}
