import * as z from 'zod/mini'
import type { SessionEvent } from '#core/session/events'
import type { LiveChunk } from '#core/session/live'
import type { SessionSummary } from '#core/session/summary'
import { feed, method } from '../define.ts'

/** Apply `events` first, each with `settleLive`, and then `live` with `addLive`. */
export interface SessionUpdate {
  events: SessionEvent[]
  live: readonly LiveChunk[]
}

const MAX_MESSAGE_CHARS = 4_000_000

export const sessionId = z.string().check(z.maxLength(200))
export const modelRef = z.object({ provider: z.string(), id: z.string(), effort: z.optional(z.string()) })
const session = z.object({ id: sessionId })

export const sessionEndpoints = {
  /** Most recently updated first. Page with `until`, the `updatedAt` of the last one seen. */
  'sessions.list': method(
    z.object({
      cwd: z.optional(z.string()),
      parentId: z.optional(z.nullable(sessionId)),
      until: z.optional(z.number()),
      limit: z._default(z.int().check(z.positive(), z.maximum(1000)), 100),
    }),
  ).returns<SessionSummary[]>(),
  'sessions.get': method(session).returns<SessionSummary>(),
  /** Summaries that changed, in this process or another. */
  'sessions.changes': feed(z.object({})).returns<SessionSummary[]>(),
  /** The log from seq `from`, then all that follows. Watching takes no lock. */
  'sessions.watch': feed(
    z.extend(session, { from: z._default(z.int().check(z.nonnegative()), 0) }),
  ).returns<SessionUpdate>(),
  'sessions.create': method(
    z.object({ cwd: z.string(), preset: z.optional(z.string()), model: z.optional(modelRef) }),
  ).returns<SessionSummary>(),
  /** Copies the first `length` events, or all of them. */
  'sessions.fork': method(
    z.extend(session, { length: z.optional(z.int().check(z.nonnegative())) }),
  ).returns<SessionSummary>(),
  /** Resumes the session if need be. A follow-up waits for the running turn; steering joins it. */
  'agents.send': method(
    z.extend(session, {
      text: z.string().check(z.maxLength(MAX_MESSAGE_CHARS), z.regex(/\S/, 'a message cannot be blank')),
      delivery: z._default(z.enum(['followup', 'steer']), 'followup'),
    }),
  ).returns(),
  /** Takes back a message that is still queued. False if it has already reached the model. */
  'agents.unqueue': method(z.extend(session, { messageId: z.string() })).returns<boolean>(),
  'agents.stop': method(session).returns(),
  /** Runs what is queued, or tries a failed, stopped or interrupted turn again. */
  'agents.wake': method(session).returns(),
  /** Stops the agent and all it owns, and lets another process write the session. */
  'agents.close': method(session).returns(),
}
