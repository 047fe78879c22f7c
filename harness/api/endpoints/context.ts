import * as z from 'zod/mini'
import type { CommandInfo } from '#capabilities/commands/events'
import type { SearchResult } from '#capabilities/search/results'
import { method } from '../define.ts'
import { modelRef, sessionId } from './sessions.ts'

export const contextEndpoints = {
  'sessions.search': method(
    z.object({
      text: z.string(),
      cwd: z.optional(z.string()),
      limit: z._default(z.int().check(z.positive(), z.maximum(1000)), 20),
    }),
  ).returns<SearchResult[]>(),
  /** The slash commands that `agents.send` runs in a session, or would run in a new one. */
  'commands.list': method(
    z.object({ id: z.optional(sessionId), cwd: z.string(), preset: z.optional(z.string()) }),
  ).returns<CommandInfo[]>(),
  /** The project's files and folders that best fit what was typed after `@`. */
  'mentions.paths': method(z.object({ cwd: z.string(), typed: z.string().check(z.maxLength(1000)) })).returns<
    string[]
  >(),
  /** The bytes, in base64. */
  'attachments.read': method(z.object({ hash: z.string() })).returns<string>(),
  /** In tokens: the model's window, and the size of context at which compaction runs. */
  'context.limits': method(z.object({ model: modelRef })).returns<{ window: number; compactAt: number }>(),
}
