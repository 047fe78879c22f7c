import { setImmediate } from 'node:timers/promises'
import { BridleError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { isAttempt, nextRequest, type RebuiltRequest } from './requests.ts'

const PAGE_EVENTS = 2000

/** The request that the attempt at `seq` answered. Nothing is sent. */
export async function rebuildRequest({ llm, sessions }: Context, id: string, seq: number): Promise<RebuiltRequest> {
  let request = nextRequest.init(sessions.header(id))
  if (!sessions.read(id, seq, seq + 1).some(isAttempt)) {
    throw new BridleError('NO_REQUEST', `Event ${seq} is not a reply of the model, or a failed attempt at one.`)
  }
  for (let from = 0; from < seq; from += PAGE_EVENTS) {
    request = sessions.read(id, from, Math.min(seq, from + PAGE_EVENTS)).reduce(nextRequest.apply, request)
    await setImmediate()
  }
  const { header } = request
  const { messages } = request.surface
  const provider = llm.providers().find((each) => each.id === header?.model.provider)
  const wire = header && (await provider?.body?.({ header, messages, sessionId: id }))
  return { isWire: wire !== undefined, body: wire ?? JSON.stringify({ ...header, messages }) }
}
