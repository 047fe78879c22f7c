import * as z from 'zod/mini'
import type { FileDiff, Limits, ProjectUsage, Restoration, Restored } from '#capabilities/checkpoints/results'
import type { GitStatus } from '#capabilities/review/results'
import type { Rewound } from '#capabilities/rewind/results'
import type { SessionSummary } from '#core/session/summary'
import { method } from '../define.ts'
import { sessionId } from './sessions.ts'

const session = z.object({ id: sessionId })
const index = z.int().check(z.nonnegative())
const path = z.string().check(z.minLength(1), z.maxLength(5000))
const version = z.optional(z.string().check(z.regex(/^([0-7]{1,3}|link):[\w-]{1,60}$/)))
/** From `netChanges`. */
const file = z.object({ path, spans: z.array(z.object({ before: version, after: version })).check(z.minLength(1)) })

/** Which files changed is read from the log, with `fileHistory`. These calls reach their contents. */
export const changeEndpoints = {
  'changes.diff': method(z.extend(session, { file })).returns<FileDiff>(),
  'changes.count': method(z.extend(session, { files: z.array(file).check(z.maxLength(1000)) })).returns<
    Pick<FileDiff, 'added' | 'removed'>[]
  >(),
  /** Fails with `CHANGED_SINCE` if it would replace later edits, unless forced. */
  'changes.revert': method(
    z.extend(session, { file, hunk: z.optional(index), turn: z.optional(index), force: z.optional(z.boolean()) }),
  ).returns<Restored>(),
  /** Null outside a repository. */
  'changes.status': method(session).returns<GitStatus | null>(),
  'changes.commit': method(
    z.extend(session, {
      message: z.string().check(z.maxLength(20_000), z.regex(/\S/, 'a commit needs a message')),
      paths: z.array(path),
    }),
  ).returns<string>(),
  /** `turn` is the seq of a turn's start. */
  'rewind.preview': method(z.extend(session, { turn: index })).returns<Restoration[]>(),
  'rewind.apply': method(
    z.extend(session, { turn: index, conversation: z.boolean(), files: z.array(z.object({ path, before: version })) }),
  ).returns<Rewound>(),
  'rewind.undo': method(z.extend(session, { seq: index })).returns<Restored>(),
  'rewind.undoConversation': method(session).returns<Restored & { session: SessionSummary }>(),
  'checkpoints.prepare': method(z.object({ folder: z.string() })).returns(),
  'checkpoints.usage': method(z.object({})).returns<{ projects: ProjectUsage[]; limits: Limits }>(),
  'checkpoints.clear': method(z.object({ folder: z.string() })).returns(),
}
