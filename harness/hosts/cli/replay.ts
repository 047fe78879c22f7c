import { existsSync, mkdtempSync, realpathSync, symlinkSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { folderOf } from '#capabilities/checkpoints/checkpoints'
import { recordingOf } from '#capabilities/replay/recording'
import { rerun, type Rerun } from '#capabilities/replay/rerun'
import { describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { parseOptions, usageError, type Command } from './command.ts'
import { findSession } from './find-session.ts'
import { GRANT_OPTIONS, grantInAdvance } from './grant-options.ts'
import { printable } from './progress.ts'

const { permissions: _, ...GRANTS } = GRANT_OPTIONS
const OPTIONS = {
  ...GRANTS,
  ignore: { type: 'string', multiple: true },
  keep: { type: 'boolean' },
  json: { type: 'boolean' },
} as const

/** Checkpoints leave these out, and few commands work without them. The sandbox keeps a link's target read-only. */
const DEPENDENCIES = ['node_modules', '.venv']
const SHOWN_DIFF_LINES = 60

function patternOf(source: string): RegExp {
  try {
    return new RegExp(source, 'gm')
  } catch (error) {
    throw usageError(`--ignore takes a regular expression. ${describeError(error).message}`)
  }
}

async function writeStartingState({ checkpoints, sessions }: Context, id: string, folder: string): Promise<void> {
  const header = sessions.header(id)
  const { exact, missing } = await checkpoints.writeOut(id, recordingOf(header, sessions.read(id)).first, folder)
  if (!exact)
    console.error('There is no checkpoint, so this starts from the project as it is now, less the changes in the log.')
  if (missing.length > 0)
    console.error('%s', printable(`Not kept, and so left out: ${missing.slice(0, 10).join(', ')}`))
  for (const name of DEPENDENCIES) {
    const [target, link] = [path.join(folderOf(header), name), path.join(folder, name)]
    if (existsSync(target) && !existsSync(link)) symlinkSync(target, link, 'junction')
  }
}

async function report({ replies, compared, skipped, difference }: Rerun): Promise<string> {
  if (!difference)
    return `No difference. Replies: ${replies}. Results compared: ${compared}. Calls not run: ${skipped}.`
  const { structuredPatch } = await import('diff')
  const patch = structuredPatch('', '', `${difference.recorded}\n`, `${difference.replayed}\n`, '', '', {
    context: 2,
    timeout: 2000,
  })
  const lines = patch?.hunks.flatMap((hunk) => [`@@ line ${hunk.oldStart}`, ...hunk.lines]) ?? []
  const shown = lines.slice(0, SHOWN_DIFF_LINES).map((line) => line.slice(0, 400))
  const rest = !patch || lines.length > shown.length ? ['--json has all of both.'] : []
  return [`First difference: ${difference.where}`, '--- recorded', '+++ replayed', ...shown, ...rest].join('\n')
}

export const replaySession: Command['run'] = (args, boot) => {
  const { values, positionals } = parseOptions(args, OPTIONS)
  if (positionals.length !== 1) throw usageError('Name one session, by its id or as "last".')
  const ignored = (values.ignore ?? []).map(patternOf)
  return boot(async (ctx, signal) => {
    const id = findSession(ctx, positionals[0]!)
    const scratch = realpathSync.native(mkdtempSync(path.join(os.tmpdir(), 'bridle-replay-')))
    // Under the same name, which commands often print.
    const folder = path.join(scratch, path.basename(folderOf(ctx.sessions.header(id))))
    try {
      await writeStartingState(ctx, id, folder)
      await grantInAdvance(ctx, values, folder)
      const result = await rerun(ctx, { id, folder, ignored, signal })
      if (signal.aborted) return 130
      console.log('%s', values.json ? JSON.stringify(result) : printable(await report(result)))
      if (values.keep) console.error('%s', `Kept as session ${result.id}, in ${printable(folder)}`)
      return result.difference ? 1 : 0
    } finally {
      if (!values.keep) {
        for (const made of ctx.store.list({ cwd: folder, parentId: null })) await ctx.agents.delete(made.id)
        await ctx.checkpoints.clear(folder)
        await rm(scratch, { recursive: true, force: true, maxRetries: 3 })
      }
    }
  })
}
