import { Readable } from 'node:stream'
import type { LlmError } from '#core/llm/llm-error'
import type { Failure } from '../../failures.ts'
import { limitEvents, networkError, readBody, type Transport } from '../../transport.ts'

/**
 * A `fetch` for the providers' SDKs, over our transport. The global one has timeouts of its own, and pi-ai reports a
 * failure as a sentence only; this keeps what went wrong.
 */
export class Exchange {
  refusal?: Pick<Failure, 'status' | 'headers' | 'body'>
  fault?: LlmError
  readonly #transport: Transport
  readonly #signal: AbortSignal

  constructor(transport: Transport, signal: AbortSignal) {
    this.#transport = transport
    this.#signal = signal
  }

  readonly fetch: typeof globalThis.fetch = async (input, init) => {
    this.refusal = this.fault = undefined
    const request = new Request(input, init)
    const url = new URL(request.url)
    try {
      const incoming = await this.#transport.send(url, {
        method: request.method,
        headers: Object.fromEntries(request.headers),
        body: [await request.bytes()],
        signal: this.#signal,
      })
      const { statusCode: status = 0, headers } = incoming
      const options = {
        status,
        headers: Object.entries(headers).map(([name, value]): [string, string] => [name, String(value)]),
      }
      if (status === 200) {
        incoming.on('error', (error) => {
          // An SDK that has read enough aborts the rest.
          if (error.name !== 'AbortError') this.fault = networkError(error, url.host)
        })
        const body = Readable.toWeb(incoming) as ReadableStream
        limitEvents(incoming)
        return new Response(body, options)
      }
      this.refusal = { status, headers, body: await readBody(incoming, url.host) }
      return new Response(this.refusal.body || null, options)
    } catch (error) {
      throw (this.fault = networkError(error, url.host))
    }
  }
}
