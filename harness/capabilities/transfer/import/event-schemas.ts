import * as z from 'zod/mini'
import { HOOK_OUTCOMES, type HookRun } from '#capabilities/hooks/events'
import type { SessionEventMap } from '#core/session/events'
import type {} from '#capabilities/commands/events'
import type {} from '#capabilities/compaction/events'
import type {} from '#capabilities/jobs/events'
import type {} from '#capabilities/plan/events'
import type {} from '#capabilities/questions/events'
import type {} from '#capabilities/subagents/events'
import type {} from '#capabilities/todos/events'
import type {} from '#capabilities/workflow/events'
import { PROGRAMS, type Program } from '../events.ts'

export const MAX_BLOCKS = 1000

const { optional } = z
const text = z.string().check(z.overwrite((value) => value.toWellFormed()))
/** Lists show these, so they are cut short. */
const label = z.string().check(z.overwrite((value) => value.slice(0, 500).toWellFormed()))
const amount = z.number().check(z.nonnegative(), z.maximum(1e12))
const count = z.int().check(z.nonnegative())
const jobId = z.string().check(z.regex(/^job-\d{1,9}$/))
const nothing = z.object({})

const error = z.object({ code: label, message: text })
const usage = z.object({ input: amount, cacheRead: amount, cacheWrite: amount, output: amount, cost: optional(amount) })
const runs = z.array(z.object({ block: count, sizes: z.array(count), gaps: z.array(amount) }))

const content = z
  .array(
    z.discriminatedUnion('type', [
      z.object({ type: z.literal('text'), text, attachment: optional(label), name: optional(label) }),
      z.object({ type: z.literal('image'), attachment: label, mediaType: label }),
    ]),
  )
  .check(z.maxLength(MAX_BLOCKS))

/** With no `opaque`: a signature holds only under the prompt that it was made with. */
const reply = z
  .array(
    z.discriminatedUnion('type', [
      z.object({ type: z.literal('text'), text }),
      z.object({ type: z.literal('reasoning'), text }),
      z.object({ type: z.literal('tool-call'), id: text, name: label, arguments: text }),
    ]),
  )
  .check(z.maxLength(MAX_BLOCKS))

const userMessage = z.object({
  role: z.literal('user'),
  id: label,
  content,
  source: label,
  label: optional(label),
})
const assistantMessage = z.object({
  role: z.literal('assistant'),
  content: reply,
  // No provider has such a name, so none is sent the file's reasoning as its own.
  model: z.object({
    provider: label.check(z.overwrite((name) => name.replace(/^(imported:)?/, 'imported:'))),
    id: label,
    effort: optional(label),
  }),
})
const toolMessage = z.object({
  role: z.literal('tool'),
  callId: text,
  name: label,
  content,
  errorCode: optional(label),
})

export const diffHunks = z.array(z.object({ oldStart: count, newStart: count, lines: z.array(text) }))

const view = z.discriminatedUnion('card', [
  z.object({ card: z.literal('terminal'), exitCode: z.nullable(z.int()) }),
  z.object({
    card: z.literal('diff'),
    path: text,
    created: z.boolean(),
    added: count,
    removed: count,
    hunks: diffHunks,
  }),
  z.object({ card: z.literal('read'), path: text, firstLine: count, lastLine: count }),
  z.object({
    card: z.literal('search'),
    hits: z.array(z.object({ path: text, line: optional(count), text: optional(text) })),
    truncated: z.boolean(),
  }),
  z.object({ card: z.literal('web'), url: text.check(z.regex(/^https?:/i)) }),
])

/**
 * The events that an import keeps, with the fields that it keeps. They only tell what happened. Any other type, a
 * plugin's included, might give the session some power, so it is kept as `import/inert`.
 */
const EVENT_SCHEMAS = {
  'session/forked': z.object({ from: label, child: optional(z.literal(true)) }),
  'session/titled': z.object({ title: label }),
  'session/imported': z.object({ program: z.enum(Object.keys(PROGRAMS) as Program[]), folder: optional(label) }),
  'import/inert': z.object({ type: label, json: text }),
  'turn/start': nothing,
  'turn/end': z.object({
    outcome: z.enum(['completed', 'cancelled', 'failed', 'interrupted', 'forked']),
    error: optional(error),
  }),
  'step/start': nothing,
  'step/end': nothing,
  'request/error': z.object({ error, partial: reply, usage: z.catch(optional(usage), undefined), runs }),
  'user/message': z.object({ message: userMessage }),
  'assistant/message': z.object({
    message: assistantMessage,
    finish: z.enum(['stop', 'tool-calls', 'length', 'cancelled']),
    usage: z.catch(optional(usage), undefined),
    runs,
  }),
  'tool/call': z.object({
    callId: text,
    name: label,
    card: z.catch(z.enum(['terminal', 'diff', 'read', 'search', 'web', 'generic']), 'generic'),
    title: text,
    parentId: optional(text),
    arguments: optional(text),
  }),
  'tool/start': z.object({ callId: text }),
  'tool/result': z.object({ message: toolMessage, view: z.catch(optional(view), undefined) }),
  'usage/aside': z.object({ purpose: label, usage }),
  'surface/replace': z.object({
    reason: label,
    edits: z.array(
      z.object({
        from: count,
        to: count,
        message: z.discriminatedUnion('role', [userMessage, assistantMessage, toolMessage]),
      }),
    ),
  }),
  'hook/ran': z.object({
    event: label,
    command: text,
    outcome: z.enum(Object.keys(HOOK_OUTCOMES) as HookRun['outcome'][]),
    text,
  }),
  'command/output': z.object({ name: label, output: text }),
  'compaction/start': z.object({ reason: z.enum(['near-limit', 'overflow', 'manual']), before: amount }),
  'compaction/end': z.object({ before: amount, after: amount, summary: optional(text), error: optional(error) }),
  // With no `rerun`, which would put the file's own command behind a button.
  'job/started': z.object({
    id: jobId,
    kind: z.enum(['command', 'terminal', 'agent', 'workflow']),
    title: text,
    callId: optional(text),
    childId: optional(label),
  }),
  'job/output': z.object({ id: jobId, text, skipped: optional(count) }),
  'job/ended': z.object({
    id: jobId,
    status: z.enum(['done', 'failed', 'stopped', 'interrupted']),
    exitCode: optional(z.int()),
    summary: optional(text),
  }),
  'subagent/started': z.object({ id: label, name: label, continuable: z.boolean(), callId: optional(text) }),
  'subagent/settled': z.object({
    id: label,
    outcome: z.enum(['completed', 'failed', 'cancelled', 'interrupted']),
    error: optional(error),
  }),
  'workflow/step': z.object({
    jobId,
    childId: label,
    name: label,
    phase: optional(label),
    status: z.enum(['running', 'done', 'failed', 'stopped']),
    summary: optional(text),
  }),
  'plan/reviewed': z.object({ plan: text, accepted: z.boolean(), comment: optional(text) }),
  'question/answered': z.object({ answers: z.array(z.object({ question: text, answer: text })) }),
  'todos/changed': z.object({ items: z.array(z.object({ text, status: z.enum(['pending', 'active', 'done']) })) }),
} satisfies { [Type in keyof SessionEventMap]?: z.ZodMiniType<SessionEventMap[Type]> }

/** Such a message is part of the prompt, and the window does not show it. The session will get its own. */
const context = z.object({ message: z.object({ key: z.string() }) })

type KeptType = keyof typeof EVENT_SCHEMAS

/** An event that has yet to be given its place in a log. */
export type Draft = { [Type in KeptType]: { type: Type; data: SessionEventMap[Type] } }[KeptType]

/** Throws if the data is not what its type requires. */
export function checkEvent(type: string, data: unknown): Draft {
  if (!Object.hasOwn(EVENT_SCHEMAS, type) || (type === 'user/message' && context.safeParse(data).success))
    return checkEvent('import/inert', { type, json: JSON.stringify(data) })
  return { type, data: EVENT_SCHEMAS[type as KeptType].parse(data) } as Draft
}
