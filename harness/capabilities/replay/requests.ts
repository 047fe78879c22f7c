import type { Message, RequestHeader } from '#core/llm/messages'
import type { Projection, SessionEvent } from '#core/session/events'
import { surface, type Surface } from '#core/session/surface'

/** The event that ends one request to the model. */
export type Attempt = SessionEvent<'assistant/message' | 'request/error'>

export function isAttempt(event: SessionEvent): event is Attempt {
  return event.type === 'assistant/message' || event.type === 'request/error'
}

export interface LoggedRequest {
  /** An imported log has none. */
  header?: RequestHeader
  surface: Surface
}

/** Folded up to an attempt, and not including it, this is the request that was sent. */
export const nextRequest: Projection<LoggedRequest> = {
  init: (header) => ({ surface: surface.init(header) }),
  apply(state, event) {
    if (event.type === 'request/header') state.header = event.data
    state.surface = surface.apply(state.surface, event)
    return state
  },
  copy: ({ header, surface: { messages, seqs } }) => ({
    header,
    surface: { messages: [...messages], seqs: [...seqs] },
  }),
}

export interface RebuiltRequest {
  /** False if the provider's adapter cannot say what it sends: `body` is then what the adapter was given. */
  isWire: boolean
  body: string
}

export interface RequestChange {
  /** How many messages the two requests begin with alike. */
  kept: number
  /** The messages of the earlier request that follow those and are gone, or changed. */
  removed: Message[]
  /** The first place at which the earlier request is not a prefix of the later, and each reason. */
  broke?: { where: string; why: string[] }
}

const REWRITES: Record<string, string> = {
  compaction: 'Compaction shortened the history.',
  rewind: 'The conversation was rewound.',
  import: 'The program that wrote this log shortened the history.',
  'image-rejected': 'An image that the provider rejected was taken out.',
  'reasoning-rejected': 'Reasoning that the provider rejected was taken out.',
  'input-refused': 'Content that the provider refused was taken out.',
}

const differs = (a: unknown, b: unknown): boolean => a !== b && JSON.stringify(a) !== JSON.stringify(b)

function changedTools(before: RequestHeader, after: RequestHeader): string {
  const named = ({ tools }: RequestHeader, name: string): unknown => tools.find((tool) => tool.name === name)
  const names = new Set([...before.tools, ...after.tools].map(({ name }) => name))
  return [...names].filter((name) => differs(named(before, name), named(after, name))).join(', ') || 'their order'
}

/** Each change of the header, as a place and a reason, earliest in the request first. */
function* headerChanges(before: RequestHeader | undefined, after: RequestHeader | undefined): Generator<string[]> {
  if (before === after || !after) return
  if (!before) return yield ['the start', 'The request before was made by another program.']
  const [was, now] = [before.model, after.model]
  if (was.provider !== now.provider || was.id !== now.id) {
    yield ['the start', `The model changed from ${was.id} to ${now.id}, and each has its own cache.`]
  } else if (was.effort !== now.effort) {
    yield ['the start', `The effort changed from ${was.effort ?? 'the default'} to ${now.effort ?? 'the default'}.`]
  }
  if (differs(before.tools, after.tools)) yield ['the tools', `The tools changed: ${changedTools(before, after)}.`]
  if (before.system !== after.system) {
    const lines = before.system.split('\n')
    const line = after.system.split('\n').findIndex((text, index) => text !== lines[index])
    yield [
      line < 0 ? 'the end of the system prompt' : `line ${line + 1} of the system prompt`,
      'The system prompt changed.',
    ]
  }
}

/** `between` are the events from the earlier request to the later. */
export function compareRequests(
  before: LoggedRequest,
  after: LoggedRequest,
  between: readonly SessionEvent[],
): RequestChange {
  const [old, now] = [before.surface.messages, after.surface.messages]
  const mismatch = old.findIndex((message, index) => differs(message, now[index]))
  const changes = [...headerChanges(before.header, after.header)]
  for (const { type, data } of mismatch < 0 ? [] : between) {
    if (type !== 'surface/replace') continue
    const why = Object.hasOwn(REWRITES, data.reason)
      ? REWRITES[data.reason]!
      : `The history was edited: ${data.reason}.`
    changes.push([`message ${mismatch + 1} of ${old.length}`, why])
  }
  const still = new Set(mismatch < 0 ? [] : now)
  return {
    kept: mismatch < 0 ? old.length : mismatch,
    removed: mismatch < 0 ? [] : old.slice(mismatch).filter((message) => !still.has(message)),
    broke: changes[0] && { where: changes[0][0]!, why: [...new Set(changes.map(([, why]) => why!))] },
  }
}
