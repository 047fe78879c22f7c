import * as z from 'zod/mini'
import type { RebuiltRequest } from '#capabilities/replay/requests'
import type { SessionSummary } from '#core/session/summary'
import { method } from '../define.ts'
import { messageText, modelRef, sessionId } from './sessions.ts'

const place = z.object({ id: sessionId, seq: z.int().check(z.nonnegative()) })

export const replayEndpoints = {
  /** The body of the request that the reply, or failed attempt, at `seq` answered. */
  'replay.request': method(place).returns<RebuiltRequest>(),
  /** Starts a copy of the session that takes anew the step that `seq` is in. `text` replaces or adds its message. */
  'replay.fork': method(
    z.extend(place, {
      model: z.optional(modelRef),
      /** In a git worktree of its own, with the files as they were. */
      isolated: z.optional(z.boolean()),
      text: z.optional(messageText.check(z.regex(/\S/, 'a message cannot be blank'))),
    }),
  ).returns<SessionSummary>(),
}
