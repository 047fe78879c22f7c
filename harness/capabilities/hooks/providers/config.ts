import * as z from 'zod/mini'
import { readConfigFile } from '#capabilities/settings/config-file'
import { BridleError, describeError } from '#core/errors'
import { nonBlank, validate } from '#core/validate'
import type { HookRun } from '../events.ts'

const EVENTS = [
  'SessionStart',
  'SessionEnd',
  'UserPromptSubmit',
  'PreToolUse',
  'PermissionRequest',
  'PostToolUse',
  'PostToolUseFailure',
  'Notification',
  'Stop',
  'SubagentStart',
  'SubagentStop',
  'PreCompact',
  'PostCompact',
] as const
export type HookEvent = (typeof EVENTS)[number]

const Handler = z.object({
  command: nonBlank,
  /** If given, `command` is a program, and there is no shell. */
  args: z.optional(z.array(z.string())),
  shell: z.optional(z.string()),
  timeout: z.optional(z.number().check(z.positive())),
  async: z.optional(z.boolean()),
  if: z.optional(z.string()),
})
const Groups = z.array(
  z.object({
    matcher: z.nullish(z.string()),
    hooks: z.array(z.looseObject({ type: z._default(z.string().check(z.trim(), z.toLowerCase()), 'command') })),
  }),
)

interface Source {
  file: string
  isCodex: boolean
  isFromProject: boolean
}

export interface Hook extends Source, z.infer<typeof Handler> {
  event: HookEvent
  matcher: RegExp
}

export interface Found {
  hooks: Hook[]
  skipped: HookRun[]
}

/** Names with `|` or `,` between them must match whole. Anything else is a regular expression. */
function matcherOf(written: string, file: string): RegExp {
  if (written === '' || written === '*') return /^/
  try {
    return /^[\w |,-]+$/.test(written)
      ? new RegExp(`^(${written.split(/ *[|,] */).join('|')})$`, 'i')
      : new RegExp(written)
  } catch (error) {
    throw new BridleError('BAD_CONFIG', `${file}: a matcher: ${describeError(error).message}`)
  }
}

const eventNamed = (name: string): HookEvent | undefined =>
  EVENTS.find((event) => event.toLowerCase() === name.toLowerCase())

function hooksIn(whole: Record<string, unknown>, source: Source, skip: (event: string, why: string) => void): Hook[] {
  const { file } = source
  const bare = Object.fromEntries(Object.entries(whole).filter(([name]) => eventNamed(name)))
  const written = validate(z.record(z.string(), z.unknown()), whole.hooks ?? bare, 'BAD_CONFIG', `${file}: hooks`)
  return Object.entries(written).flatMap(([name, groups]) => {
    const event = eventNamed(name)
    // Codex keeps more than events in this table.
    if (!event && Array.isArray(groups)) skip(name, 'Bridle has no such event.')
    if (!event) return []
    return validate(Groups, groups, 'BAD_CONFIG', `${file}: ${name}`).flatMap(({ matcher, hooks }) =>
      hooks.flatMap((hook) => {
        if (hook.type !== 'command') skip(name, `Its type is "${hook.type}", and only commands are run.`)
        if (hook.type !== 'command') return []
        const handler = validate(Handler, hook, 'BAD_CONFIG', `${file}: ${name}`)
        return { ...source, ...handler, event, matcher: matcherOf(matcher?.trim() ?? '', file) }
      }),
    )
  })
}

/** Throws for a mistake in a file that would be used: a hook may be a guard, and the agent must not go on without it. */
export async function readHooks(sources: Source[], isTrusted: boolean): Promise<Found> {
  const found: Found = { hooks: [], skipped: [] }
  for (const source of sources) {
    const skip = (event: string, text: string): void =>
      void found.skipped.push({ event, command: source.file, outcome: 'skipped', text })
    if (source.isFromProject && !isTrusted) {
      const whole = await readConfigFile(source.file).catch(() => undefined)
      if (whole?.hooks) skip('', 'This project is not trusted, or has changed since it was.')
      continue
    }
    const whole = await readConfigFile(source.file)
    // A project cannot switch the person's own hooks off.
    if (whole.disableAllHooks !== true) found.hooks.push(...hooksIn(whole, source, skip))
  }
  return found
}
