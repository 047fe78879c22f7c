import { BridleError } from '../errors.ts'
import type { Message } from '../llm/messages.ts'
import type { Projection, SessionEvent, SurfaceEdit } from './events.ts'

/** The part of the log that the model sees. `seqs[i]` is the event that `messages[i]` came from. */
export interface Surface {
  messages: Message[]
  seqs: number[]
}

/** Results are logged as they finish, and shown to the model in the order of its calls. */
function resultPosition({ messages }: Surface, callId: string): number {
  const reply = messages.findLast((message) => message.role === 'assistant')
  const rank = (id: string): number => reply?.content.findIndex((block) => 'id' in block && block.id === id) ?? -1
  const own = rank(callId)
  return messages.findLastIndex((message) => message.role !== 'tool' || rank(message.callId) < own) + 1
}

const callIdOf = (message: Message | undefined): string | undefined =>
  message?.role === 'tool' ? message.callId : undefined

/** The calls that a message makes, or the one that it answers. */
function pairingOf(message: Message): string {
  const calls = message.content.flatMap((block) => (block.type === 'tool-call' ? block.id : []))
  return JSON.stringify([callIdOf(message), calls])
}

/** Returns new arrays, which tells whoever cached the old ones that the prefix has changed. */
export function replaceOnSurface(before: Surface, edits: readonly SurfaceEdit[]): Surface {
  const messages = [...before.messages]
  const seqs = [...before.seqs]
  for (const { from, to, message } of edits) {
    const [first, last] = [seqs.indexOf(from), seqs.indexOf(to)]
    if (first < 0 || last < first)
      throw new BridleError('BAD_REPLACE', `Events ${from} to ${to} are not on the surface.`)
    const keepsPairs =
      (first === last && pairingOf(messages[first]!) === pairingOf(message)) ||
      (message.role !== 'tool' && !callIdOf(messages[first]) && !callIdOf(messages[last + 1]))
    if (!keepsPairs)
      throw new BridleError('BAD_REPLACE', `Replacing ${from} to ${to} would part a call from its result.`)
    messages.splice(first, last - first + 1, message)
    seqs.splice(first, last - first + 1, from)
  }
  return { messages, seqs }
}

function apply(state: Surface, event: SessionEvent): Surface {
  if (event.type === 'surface/replace') return replaceOnSurface(state, event.data.edits)
  if (event.type === 'user/message' || event.type === 'assistant/message') {
    state.messages.push(event.data.message)
    state.seqs.push(event.seq)
  } else if (event.type === 'tool/result' && !event.data.parentId) {
    const position = resultPosition(state, event.data.message.callId)
    state.messages.splice(position, 0, event.data.message)
    state.seqs.splice(position, 0, event.seq)
  }
  return state
}

export const surface: Projection<Surface> = { init: () => ({ messages: [], seqs: [] }), apply }
