import * as z from 'zod/mini'
import { MAX_ATTACHMENT_BYTES, MAX_ATTACHMENTS } from '#capabilities/attachments/limits'
import type { SessionEvent, TurnEnd } from '#core/session/events'
import type { LiveChunk } from '#core/session/live'
import type { SessionSummary } from '#core/session/summary'
import { feed, method } from '../define.ts'

/** Apply `events` first, each with `settleLive`, and then `live` with `addLive`. */
export interface SessionUpdate {
  events: SessionEvent[]
  live: readonly LiveChunk[]
  /** A long log comes in pages, so that no one message stalls the client. The next follows at once. */
  more?: true
}

const MAX_MESSAGE_CHARS = 4_000_000

export const sessionId = z.string().check(z.maxLength(200))
export const modelRef = z.object({ provider: z.string(), id: z.string(), effort: z.optional(z.string()) })
export const messageText = z.string().check(z.maxLength(MAX_MESSAGE_CHARS))
const session = z.object({ id: sessionId })
const file = z.object({
  name: z.string().check(z.maxLength(300)),
  base64: z.string().check(z.maxLength(Math.ceil(MAX_ATTACHMENT_BYTES / 3) * 4)),
})

export const sessionEndpoints = {
  /** Most recently updated first. Page with `until`, the `updatedAt` of the last one seen. */
  'sessions.list': method(
    z.object({
      cwd: z.optional(z.string()),
      parentId: z.optional(z.nullable(sessionId)),
      archived: z.optional(z.boolean()),
      until: z.optional(z.number()),
      limit: z._default(z.int().check(z.positive(), z.maximum(1000)), 100),
    }),
  ).returns<SessionSummary[]>(),
  'sessions.get': method(session).returns<SessionSummary>(),
  /** Summaries that changed, in this process or another. */
  'sessions.changes': feed(z.object({})).returns<SessionSummary[]>(),
  /** The ids of sessions that were deleted, by any process. */
  'sessions.deletions': feed(z.object({})).returns<string[]>(),
  /** The log from seq `from`, then all that follows. Watching takes no lock. */
  'sessions.watch': feed(
    z.extend(session, { from: z._default(z.int().check(z.nonnegative()), 0) }),
  ).returns<SessionUpdate>(),
  'sessions.create': method(
    z.object({
      cwd: z.string(),
      preset: z.optional(z.string()),
      model: z.optional(modelRef),
      /** Gives the agent a git worktree, on a branch named after `title`. Those of one `group` are compared. */
      worktree: z.optional(z.object({ title: z._default(z.string(), ''), group: z.optional(sessionId) })),
    }),
  ).returns<SessionSummary>(),
  /** Copies the first `length` events, or all of them. */
  'sessions.fork': method(
    z.extend(session, { length: z.optional(z.int().check(z.nonnegative())) }),
  ).returns<SessionSummary>(),
  'sessions.rename': method(z.extend(session, { title: z.string().check(z.maxLength(10_000)) })).returns(),
  'sessions.archive': method(z.extend(session, { archived: z.boolean() })).returns(),
  /** Stops the agent, and erases the session with its subagents and the attachments that only they use. */
  'sessions.delete': method(session).returns(),
  /** Resumes the session if need be. A follow-up waits for the running turn; steering joins it; `/name` is a command. */
  'agents.send': method(
    z
      .extend(session, {
        text: messageText,
        files: z._default(z.array(file).check(z.maxLength(MAX_ATTACHMENTS)), []),
        delivery: z._default(z.enum(['followup', 'steer']), 'followup'),
      })
      .check(z.refine(({ text, files }) => /\S/.test(text) || files.length > 0, 'a message cannot be blank')),
  ).returns(),
  /**
   * Waits until the agent and its background work are done. Gives the end of its last turn here, and its last reply.
   * After a command that ran no turn, it gives only that command's output.
   */
  'agents.wait': method(session).returns<Partial<TurnEnd> & { answer: string }>(),
  /** Takes back a message that is still queued. False if it has already reached the model. */
  'agents.unqueue': method(z.extend(session, { messageId: z.string() })).returns<boolean>(),
  'agents.stop': method(session).returns(),
  /** Runs what is queued, or tries a failed, stopped or interrupted turn again. */
  'agents.wake': method(session).returns(),
  /** Stops the agent and all it owns, and lets another process write the session. */
  'agents.close': method(session).returns(),
}
