import type { IncomingMessage } from 'node:http'
import { createParser } from 'eventsource-parser'
import { parseJson } from '#core/json'
import type { LlmRequest } from '#core/llm/llm'
import { LlmError } from '#core/llm/llm-error'
import type { Reply } from '#core/llm/reply'
import { contentFiltered, providerError } from '../../failures.ts'
import { limitEvents, networkError, readBody } from '../../transport.ts'
import { requestBody } from './body.ts'
import { ChunkReader, type Chunk } from './chunks.ts'
import { authorization, routeUrl, type Endpoint } from './endpoint.ts'

/** How long a server gets to end its response after `[DONE]`, which lets the connection be used again. */
const CLOSE_GRACE_MS = 200

/** A chunk this short can do no harm, and nearly all are: checking them would slow every stream. */
const HARMLESS_CHARS = 2000

const BROKEN_OFF = new Set(['insufficient_system_resource', 'aborted', 'abort', 'error'])

interface Ending {
  /** The connection's. */
  error?: unknown
  /** What the server sent in place of a chunk. */
  complaint?: string
  /** The start of a body that had no events. */
  stray?: string
}

function readEvents(response: IncomingMessage, reader: ChunkReader): Promise<Ending> {
  const ending: Ending = {}
  let grace: NodeJS.Timeout | undefined
  const parser = createParser({
    onEvent({ data }) {
      ending.stray = ''
      if (data === '[DONE]') grace ??= setTimeout(() => response.destroy(), CLOSE_GRACE_MS)
      else if (data && !grace && !ending.complaint) {
        try {
          const chunk = (data.length > HARMLESS_CHARS ? parseJson(data) : JSON.parse(data)) as Chunk
          if (!chunk.error) return reader.read(chunk)
        } catch (error) {
          if (error instanceof LlmError) ending.error = error
          // A chunk that cannot be read may have held part of a call, so the reply is void.
        }
        ending.complaint = data
        response.destroy()
      }
    },
  })
  return new Promise((resolve) => {
    response.setEncoding('utf8').on('data', (piece: string) => {
      ending.stray ??= /^\s*[<{]/.test(piece) ? piece : undefined
      parser.feed(piece)
    })
    limitEvents(response)
    response.on('error', (error) => (ending.error ??= error))
    response.on('close', () => {
      clearTimeout(grace)
      resolve(ending)
    })
  })
}

export async function streamChat(
  endpoint: Endpoint,
  request: LlmRequest,
  reply: Reply,
  signal: AbortSignal,
): Promise<void> {
  const { name: provider, key, access } = endpoint
  const url = routeUrl(endpoint.baseUrl, 'chat/completions')
  const response = await access.transport.send(url, {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'text/event-stream',
      'user-agent': 'bridle',
      ...authorization(key),
    },
    body: await requestBody(request, endpoint),
    signal,
  })
  const { statusCode: status, headers } = response
  if (status !== 200)
    throw await providerError({ provider, key, status, headers, body: await readBody(response, url.host) })

  const reader = new ChunkReader(reply)
  const { error, complaint, stray } = await readEvents(response, reader)
  signal.throwIfAborted()
  if (error instanceof LlmError && error.code === 'REPLY_TOO_LARGE') throw error
  if (complaint) throw await providerError({ provider, key, body: complaint })
  if (stray)
    throw await providerError({ provider, key, body: stray, status: /"error"/.test(stray) ? undefined : status })
  const { finishReason } = reader
  if (error && !finishReason) throw networkError(error, url.host)
  if (finishReason === 'content_filter') throw contentFiltered(provider)
  if (finishReason && BROKEN_OFF.has(finishReason)) {
    throw new LlmError('SERVER_ERROR', `${provider} broke off the reply (${finishReason}).`)
  }
  reply.finish = reader.finish
}
