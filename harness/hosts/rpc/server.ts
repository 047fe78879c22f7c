import { once } from 'node:events'
import * as z from 'zod/mini'
import { onLines } from '#api/lines'
import type { Api, Stop } from '#api/server/api'
import { BridleError, describeError } from '#core/errors'
import { parseJson } from '#core/json'
import { validate } from '#core/validate'
import { MAX_MESSAGE_BYTES } from '../served.ts'

/** The specification's numbers. Any other failure is -32000, and `data.code` tells which. */
const NUMBERS: Record<string, number> = {
  NOT_JSON: -32700,
  BAD_REQUEST: -32600,
  NO_ENDPOINT: -32601,
  BAD_INPUT: -32602,
}

const MAX_BATCH = 1000

const Id = z.union([z.string(), z.number()])
const Request = z.object({
  jsonrpc: z.literal('2.0'),
  id: z.optional(z.nullable(Id)),
  method: z.string(),
  params: z._default(z.union([z.record(z.string(), z.unknown()), z.array(z.unknown())]), {}),
})
const Unsubscribe = z.object({ id: Id })
const Subscribe = z.extend(Unsubscribe, { feed: z.string(), input: z._default(z.unknown(), {}) })

function failure(id: unknown, error: unknown): object {
  const { code, message } = describeError(error)
  return { jsonrpc: '2.0', id, error: { code: NUMBERS[code] ?? -32000, message, data: { code } } }
}

const send = (message: object): void => void process.stdout.write(`${JSON.stringify(message)}\n`)

/** Resolves when the input has ended and all its requests are answered, or at once on `interrupted`. */
export async function serveStdio(api: Api, stopAgents: () => void, interrupted: AbortSignal): Promise<void> {
  const feeds = new Map<string | number, Stop>()
  const unanswered = new Set<Promise<unknown>>()

  function invoke(method: string, params: unknown): unknown {
    if (method !== 'subscribe' && method !== 'unsubscribe') return api.dispatch('method', method, params)
    const { id } = validate(Unsubscribe, params, 'BAD_INPUT', method)
    feeds.get(id)?.()
    feeds.delete(id)
    if (method === 'unsubscribe') return null
    const { feed, input } = validate(Subscribe, params, 'BAD_INPUT', method)
    const push = (value: unknown): void => send({ jsonrpc: '2.0', method: 'push', params: { id, value } })
    const fail = (error: unknown): void => {
      invoke('unsubscribe', { id })
      console.error(`The feed ${feed} has ended: ${describeError(error).message}`)
    }
    feeds.set(id, api.dispatch('feed', feed, input, push, fail) as Stop)
    return null
  }

  /** Nothing for a notification, even one that fails. */
  async function respond(message: unknown): Promise<object | undefined> {
    let id: unknown = Unsubscribe.safeParse(message).data?.id ?? null
    try {
      const request = validate(Request, message, 'BAD_REQUEST', 'The request')
      id = request.id
      const result = (await invoke(request.method, request.params)) ?? null
      return id === undefined ? undefined : { jsonrpc: '2.0', id, result }
    } catch (error) {
      return id === undefined ? undefined : failure(id, error)
    }
  }

  async function answer(line: string): Promise<object | undefined> {
    let message: unknown
    try {
      message = parseJson(line)
    } catch (error) {
      return failure(null, Object.assign(error as Error, { code: 'NOT_JSON' }))
    }
    if (!Array.isArray(message) || message.length === 0) return respond(message)
    if (message.length > MAX_BATCH)
      return failure(null, new BridleError('BAD_REQUEST', `A batch takes up to ${MAX_BATCH} requests.`))
    const responses = (await Promise.all(message.map(respond))).filter(Boolean)
    return responses.length > 0 ? responses : undefined
  }

  function onLine(line: string): void {
    // Trimming also takes off a byte order mark.
    if (!line.trim()) return
    const work = answer(line.trim()).then((response) => response && send(response))
    unanswered.add(work)
    void work.finally(() => unanswered.delete(work))
  }

  onLines(process.stdin, onLine, MAX_MESSAGE_BYTES)
  const finished = once(process.stdin, 'end').then(() => {
    // The program may have died, and no agent is to work on behind an `agents.wait` that no one will read.
    stopAgents()
    return Promise.all(unanswered)
  })
  await Promise.race([finished, once(interrupted, 'abort')]).finally(() => {
    process.stdin.destroy()
    for (const stop of feeds.values()) stop()
  })
}
