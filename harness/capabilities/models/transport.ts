import { existsSync, readFileSync } from 'node:fs'
import type { Agent, IncomingMessage, OutgoingHttpHeaders } from 'node:http'
import type { LookupFunction } from 'node:net'
import { describeError } from '#core/errors'
import { LlmError, replyTooLarge } from '#core/llm/llm-error'

export interface Outgoing {
  method: string
  headers: OutgoingHttpHeaders
  body: Uint8Array[]
  signal: AbortSignal
  /** Resolves the host for a new connection that takes no proxy. */
  lookup?: LookupFunction
}

type Environment = Record<string, string | undefined>

/** The proxy variables as Node reads them. A server on this computer is never reached through a proxy. */
function proxyEnvironment(env: Environment): Record<string, string> | undefined {
  const read = (name: string): string | undefined => env[name] || env[name.toUpperCase()]
  const proxies = ['http_proxy', 'https_proxy'].flatMap((name) => {
    const proxy = (read(name) ?? read('all_proxy'))?.trim()
    if (!proxy) return []
    const url = proxy.includes('://') ? proxy : `http://${proxy}`
    if (/^https?:$/.test(URL.parse(url)?.protocol ?? '')) return [[name, url] as const]
    // Left out, Node would connect directly, which is what the person has ruled out.
    throw new LlmError('BAD_ENDPOINT', `Only HTTP proxies are supported. Set ${name.toUpperCase()} to an http:// one.`)
  })
  const bypass =
    read('no_proxy') === '*' ? '*' : [read('no_proxy') ?? [], 'localhost,127.0.0.1,::1,[::1]'].flat().join()
  return proxies.length > 0 ? { ...Object.fromEntries(proxies), no_proxy: bypass } : undefined
}

let trustsSystem = false

/** For the whole process, so that sign-ins get it too. It takes tens of milliseconds, so it waits for first use. */
export function trustSystemCertificates(): void {
  if (trustsSystem) return
  trustsSystem = true
  const tls = process.getBuiltinModule('tls')
  // A fuse keeps the packaged app's Node from reading this variable itself.
  const file = process.versions.electron && process.env.NODE_EXTRA_CA_CERTS
  const extra = file && existsSync(file) ? [readFileSync(file, 'utf8')] : []
  tls.setDefaultCACertificates([...tls.getCACertificates('default'), ...tls.getCACertificates('system'), ...extra])
}

let usesProxy = false

/** Sign-ins, token refreshes and MCP use the global `fetch`, and not our transport. */
export function prepareGlobalFetch(env: Environment): void {
  trustSystemCertificates()
  const proxies = proxyEnvironment(env)
  if (proxies && !usesProxy) process.getBuiltinModule('http').setGlobalProxyFromEnv(proxies)
  usesProxy ||= proxies !== undefined
}

export function networkError(error: unknown, host: string): LlmError {
  if (error instanceof LlmError) return error
  const { code, message } = describeError(error)
  if (/CERT|UNABLE_TO_VERIFY/.test(code)) {
    const advice = 'Add its authority to the system’s store, or to NODE_EXTRA_CA_CERTS.'
    return new LlmError('BAD_ENDPOINT', `The certificate of ${host} is not trusted (${code}). ${advice}`)
  }
  if (code === 'EPROTO') return new LlmError('BAD_ENDPOINT', `${host} does not speak HTTPS. Try http://.`)
  if (code === 'ERR_INVALID_CHAR') return new LlmError('BAD_CREDENTIAL', 'The key has a character that no key has.')
  if (code === 'ECONNREFUSED')
    return new LlmError('NETWORK_ERROR', `Nothing answers at ${host}. Is the server running?`)
  // Node's message for a failed tunnel has the proxy's address, password included.
  const detail = code === 'ERR_PROXY_TUNNEL' ? 'the proxy refused it' : message || code
  return new LlmError('NETWORK_ERROR', `The connection to ${host} failed (${detail}).`)
}

export function stalled(host: string, seconds: number): LlmError {
  const advice = 'If the model is just slow, raise the idle limit (idleSeconds) in the settings.'
  return new LlmError('STREAM_STALLED', `${host} sent nothing for ${seconds} s. ${advice}`)
}

/** HTTP to model servers: kept alive, through the proxy, and with no timeout but the idle limit. */
export class Transport {
  readonly #env: Environment
  readonly #idleSeconds: () => number
  readonly #agents = new Map<string, Agent>()

  constructor(env: Environment, idleSeconds: () => number) {
    this.#env = env
    this.#idleSeconds = idleSeconds
  }

  /** Rejects with an `LlmError`. Pass the response's own errors through `networkError`. */
  send(url: URL, outgoing: Outgoing): Promise<IncomingMessage> {
    const { method, body, signal, lookup } = outgoing
    const client = url.protocol === 'https:' ? process.getBuiltinModule('https') : process.getBuiltinModule('http')
    const seconds = this.#idleSeconds()
    const length = body.reduce((sum, part) => sum + part.length, 0)
    const headers = { ...outgoing.headers, ...(length > 0 && { 'content-length': length }) }
    return new Promise<IncomingMessage>((resolve, reject) => {
      if (!this.#agents.has(url.protocol)) {
        if (url.protocol === 'https:') trustSystemCertificates()
        this.#agents.set(url.protocol, new client.Agent({ keepAlive: true, proxyEnv: proxyEnvironment(this.#env) }))
      }
      const agent = this.#agents.get(url.protocol)
      let response: IncomingMessage | undefined
      const request = client.request(url, { method, headers, signal, agent, lookup, timeout: seconds * 1000 })
      request.on('response', (incoming) => resolve((response = incoming)))
      request.on('timeout', () => (response ?? request).destroy(stalled(url.host, seconds)))
      request.on('error', (error: NodeJS.ErrnoException) => {
        // The server closed a kept connection just as we took it up again.
        const wasStale = !response && request.reusedSocket && (error.code === 'ECONNRESET' || error.code === 'EPIPE')
        if (wasStale) resolve(this.send(url, outgoing))
        else reject(error)
      })
      for (const part of body) request.write(part)
      request.end()
    }).catch((error: unknown) => {
      throw networkError(error, url.host)
    })
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy()
  }
}

const MAX_EVENT_MB = 16
/** Each token comes in a frame of some 300 bytes. */
const MAX_STREAM_MB = 256

/** Ends a stream of server-sent events that has no end, or has an event with none. Call it once the stream has a reader. */
export function limitEvents(response: IncomingMessage): void {
  let [total, unended] = [0, 0]
  response.on('data', (piece: Buffer | string) => {
    total += piece.length
    unended = piece.includes('\n\n') || piece.includes('\r\n\r\n') ? 0 : unended + piece.length
    if (unended > MAX_EVENT_MB * 2 ** 20) response.destroy(replyTooLarge(`${MAX_EVENT_MB} MB in one event`))
    if (total > MAX_STREAM_MB * 2 ** 20) response.destroy(replyTooLarge(`${MAX_STREAM_MB} MB`))
  })
}

const MAX_BODY_CHARS = 8_000_000

export async function readBody(response: IncomingMessage, host: string): Promise<string> {
  let text = ''
  try {
    for await (const piece of response.setEncoding('utf8')) if ((text += piece).length > MAX_BODY_CHARS) break
  } catch (error) {
    throw networkError(error, host)
  }
  return text
}
