import type { ReplyBlock } from '../llm/messages.ts'
import type { SessionEvent } from './events.ts'

/** Text on its way to becoming an event. It is shown, and never stored. */
export interface LiveChunk {
  /** `reply:N` for block N of the model's reply; for a tool's output, the call's id. */
  stream: string
  kind: ReplyBlock['type'] | 'output'
  /** The tool that a `tool-call` stream is for. */
  name?: string
  text: string
}

const OUTPUT_TAIL = 64_000

export function addLive(streams: readonly LiveChunk[], chunk: LiveChunk): LiveChunk[] {
  const index = streams.findIndex(({ stream }) => stream === chunk.stream)
  const text = (streams[index]?.text ?? '') + chunk.text
  const joined = { ...chunk, text: chunk.kind === 'output' ? text.slice(-OUTPUT_TAIL) : text }
  return index < 0 ? [...streams, joined] : streams.with(index, joined)
}

/** Drops the streams that `event` makes final. */
export function settleLive(streams: readonly LiveChunk[], event: SessionEvent): readonly LiveChunk[] {
  switch (event.type) {
    case 'assistant/message':
    case 'request/error':
    case 'turn/end':
      return []
    case 'tool/result':
      return streams.filter(({ stream }) => stream !== event.data.message.callId)
    default:
      return streams
  }
}
