import type {} from '#capabilities/approvals/events'
import type {} from '#capabilities/person/requests'
import { planMode } from '#capabilities/plan/events'
import { loggedMode } from '#capabilities/sandbox/events'
import { children, type Child } from '#capabilities/subagents/events'
import type {} from '#capabilities/transfer/events'
import type { ToolMessage, UserMessage } from '#core/llm/messages'
import type { SessionEvent, SessionHeader } from '#core/session/events'

/** One reply of the model, and what led to it. */
export interface Take {
  reply: SessionEvent<'assistant/message'>
  /** What the agent was sent since the reply before. */
  messages: UserMessage[]
  wasReadOnly: boolean
}

/** What a rerun needs of one session's log. */
export interface Recording {
  /** The seq at which the agent's own work begins. */
  first: number
  /** Where an imported session worked, if that was somewhere else. */
  folder?: string
  takes: Take[]
  /** By call id. A call that was stopped, or that a person refused or answered, has none: it is not run again. */
  results: Map<string, { seq: number; message: ToolMessage }>
  children: readonly Child[]
}

const UNFINISHED = new Set(['CANCELLED', 'TOOL_NOT_STARTED', 'TOOL_OUTCOME_UNKNOWN'])

export function recordingOf(header: SessionHeader, events: readonly SessionEvent[]): Recording {
  const first = Math.max(
    0,
    events.findLastIndex(({ type, data }) => type === 'session/forked' && data.child),
  )
  const recording: Recording = { first, takes: [], results: new Map(), children: [] }
  const leftOut = new Set<string>()
  let messages: UserMessage[] = []
  let [mode, isPlanning, lastStarted] = [loggedMode.init(header), false, '']
  for (const event of events.slice(first)) {
    const { seq, type, data } = event
    mode = loggedMode.apply(mode, event)
    isPlanning = planMode.apply(isPlanning, event)
    // A fork is run again from its very start, with the subagents that it inherited.
    if (type !== 'session/forked') recording.children = children.apply(recording.children, event)
    if (type === 'user/message' && !data.message.key) messages.push(data.message)
    else if (type === 'session/imported') recording.folder ??= data.folder
    else if (type === 'tool/start') lastStarted = data.callId
    else if (type === 'person/asked' && data.kind !== 'approval') leftOut.add(lastStarted)
    else if (type === 'approval/decided' && !data.allowed) leftOut.add(data.callId)
    else if (type === 'tool/result') {
      const { message } = data
      if (!leftOut.has(message.callId) && !UNFINISHED.has(message.errorCode ?? ''))
        recording.results.set(message.callId, { seq, message })
    } else if (
      type === 'assistant/message' &&
      data.message.content.some((block) => block.type === 'tool-call' || (block.type === 'text' && block.text.trim()))
    ) {
      recording.takes.push({ reply: event, messages, wasReadOnly: isPlanning || mode?.mode === 'read-only' })
      messages = []
    }
  }
  return recording
}

/** They differ from run to run: ids, times of day and durations. */
const VOLATILE = [
  /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/g,
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?/g,
  /\b\d+(?:\.\d+)? ?(?:ms|s|seconds?)\b/g,
  /(?<=duration_ms:? )[\d.]+/g,
]

/** A result as it is compared. */
export function comparable({ content, errorCode }: ToolMessage, ignored: readonly RegExp[]): string {
  const parts = content.map((block) => (block.type === 'text' ? block.text : `[image ${block.attachment}]`))
  const text = [...ignored, ...VOLATILE].reduce((left, pattern) => left.replace(pattern, '…'), parts.join('\n'))
  return errorCode ? `[${errorCode}]\n${text}` : text
}
