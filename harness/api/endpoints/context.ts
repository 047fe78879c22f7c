import * as z from 'zod/mini'
import type { CommandInfo } from '#capabilities/commands/events'
import type { SearchResult } from '#capabilities/search/results'
import { method } from '../define.ts'
import { modelRef, sessionId } from './sessions.ts'

const session = z.object({ id: sessionId })

export const contextEndpoints = {
  'sessions.search': method(
    z.object({
      text: z.string(),
      cwd: z.optional(z.string()),
      limit: z._default(z.int().check(z.positive(), z.maximum(1000)), 20),
    }),
  ).returns<SearchResult[]>(),
  /** The slash commands that `agents.send` runs in this session. */
  'commands.list': method(session).returns<CommandInfo[]>(),
  /** The bytes, in base64. */
  'attachments.read': method(z.object({ hash: z.string() })).returns<string>(),
  /** In tokens: the model's window, and the size of context at which compaction runs. */
  'context.limits': method(z.object({ model: modelRef })).returns<{ window: number; compactAt: number }>(),
}
