import type { IncomingHttpHeaders } from 'node:http'
import { pipeline, type Readable, type Transform } from 'node:stream'
import { createBrotliDecompress, createUnzip } from 'node:zlib'
import { networkError, Transport, type Outgoing } from '#capabilities/models/transport'
import type { Environment } from '#capabilities/subprocess/subprocess'
import { BridleError } from '#core/errors'

const MAX_BYTES = 5 * 2 ** 20
const SECONDS = 30
const DECODERS = new Map<string | undefined, () => Transform>([
  ['gzip', createUnzip],
  ['br', createBrotliDecompress],
])

export interface Answer {
  status: number
  headers: IncomingHttpHeaders
  bytes: Buffer
}

export const isRedirect = ({ status, headers }: Omit<Answer, 'bytes'>): boolean =>
  [301, 302, 303, 307, 308].includes(status) && headers.location !== undefined

async function readAll(body: Readable, tooLarge: Error): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  for await (const chunk of body as AsyncIterable<Buffer>) {
    if ((size += chunk.length) > MAX_BYTES) throw tooLarge
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

/** One request, within limits of time and size, on a connection of its own: a kept one would skip `lookup`. */
export async function exchange(env: Environment, url: URL, outgoing: Outgoing): Promise<Answer> {
  const transport = new Transport(env, () => 0)
  const timeout = AbortSignal.timeout(SECONDS * 1000)
  const tooLarge = new BridleError(
    'TOO_LARGE',
    `${url.href} is over ${MAX_BYTES >> 20} MB. Download it with a command.`,
  )
  try {
    const response = await transport.send(url, {
      ...outgoing,
      headers: { 'user-agent': 'Bridle', 'accept-encoding': 'gzip, br', ...outgoing.headers },
      signal: AbortSignal.any([outgoing.signal, timeout]),
    })
    const head = { status: response.statusCode!, headers: response.headers }
    if (isRedirect(head)) return { ...head, bytes: Buffer.alloc(0) }
    if (Number(head.headers['content-length']) > MAX_BYTES) throw tooLarge
    const decoder = DECODERS.get(head.headers['content-encoding']?.toLowerCase())?.()
    return { ...head, bytes: await readAll(decoder ? pipeline(response, decoder, () => {}) : response, tooLarge) }
  } catch (error) {
    outgoing.signal.throwIfAborted()
    if (timeout.aborted) throw new BridleError('TIMEOUT', `${url.host} did not finish within ${SECONDS} s.`)
    throw error === tooLarge ? error : networkError(error, url.host)
  } finally {
    transport.close()
  }
}
