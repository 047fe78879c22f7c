import * as z from 'zod/mini'
import { method } from '../define.ts'
import { sessionId } from './sessions.ts'

const goalChange = z.union([
  z.object({
    action: z.literal('set'),
    objective: z.string().check(z.maxLength(100_000), z.regex(/\S/, 'a goal cannot be blank')),
    maxRounds: z.optional(z.int().check(z.positive(), z.maximum(1000))),
  }),
  z.object({ action: z.enum(['pause', 'resume', 'clear']) }),
])

export const teamEndpoints = {
  /** Fails with `GOAL_CHANGED` unless the goal is still at `revision`. */
  'goals.change': method(z.object({ id: sessionId, revision: z.int(), change: goalChange })).returns(),
  'schedules.cancel': method(z.object({ id: sessionId, scheduleId: z.string() })).returns(),
}
