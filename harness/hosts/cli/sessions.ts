import { rename } from '#capabilities/titles/rename'
import { resolveFolder } from '#core/agent/agents'
import type { Context } from '#core/kernel/plugin'
import type { SessionSummary } from '#core/session/summary'
import { parseOptions, usageError, type Command } from './command.ts'
import { findSession } from './find-session.ts'
import { printable } from './progress.ts'
import { replaySession } from './replay.ts'
import { exportSession, importSession } from './transfer.ts'

type Action = Command['run']

const LISTING = { cwd: { type: 'string' }, json: { type: 'boolean' } } as const

function lineOf({ id, updatedAt, status, cwd, title }: SessionSummary): string {
  return [id, `${new Date(updatedAt).toISOString().slice(0, 16)}Z`, status.padEnd(11), cwd, title].join('  ')
}

const list: Action = (args, boot) => {
  const { values } = parseOptions(args, { ...LISTING, archived: { type: 'boolean', default: false } })
  return boot((ctx) => {
    const query = { cwd: values.cwd && resolveFolder(values.cwd), parentId: null, archived: values.archived }
    for (const { id } of ctx.store.list(query)) {
      const summary = ctx.sessions.summary(id)
      console.log('%s', values.json ? JSON.stringify(summary) : printable(lineOf(summary)))
    }
    return 0
  })
}

const search: Action = (args, boot) => {
  const { values, positionals } = parseOptions(args, { ...LISTING, limit: { type: 'string', default: '20' } })
  if (positionals.length === 0) throw usageError('Say what to look for, as in: bridle sessions search "vat rate".')
  if (!/^[1-9]\d*$/.test(values.limit)) throw usageError('--limit takes a number of sessions.')
  return boot(async (ctx) => {
    const [cwd, limit] = [values.cwd && resolveFolder(values.cwd), Number(values.limit)]
    const results = await ctx.search.find({ text: positionals.join(' '), cwd, limit })
    for (const result of results) {
      const lines = [
        lineOf(result.session),
        ...result.matches.map(({ from, snippet }) => `${from}: ${snippet.join('')}`),
      ]
      console.log('%s', values.json ? JSON.stringify(result) : printable(lines.join('\n    ')))
    }
    if (results.length === 0) console.error('No session has that.')
    if (results.length === limit) console.error(`These are the newest ${limit}. --limit shows more.`)
    return 0
  })
}

/** An action on the session that the first argument names. Only one that takes `text` may have more arguments. */
function onSession(act: (ctx: Context, id: string, text: string) => unknown, { text = false } = {}): Action {
  return (args, boot) => {
    const [name, ...rest] = parseOptions(args, {}).positionals
    if (!name || (rest.length > 0 && !text)) throw usageError('Name one session, by its id or as "last".')
    return boot(async (ctx) => {
      await act(ctx, findSession(ctx, name), rest.join(' '))
      return 0
    })
  }
}

const setArchived = (archived: boolean): Action =>
  onSession((ctx, id) => ctx.sessions.edit(id, (session) => session.append('session/archived', { archived })))

const ACTIONS = new Map([
  ['list', list],
  ['search', search],
  ['export', exportSession],
  ['import', importSession],
  ['replay', replaySession],
  ['rename', onSession((ctx, id, title) => ctx.sessions.edit(id, (session) => rename(session, title)), { text: true })],
  ['archive', setArchived(true)],
  ['unarchive', setArchived(false)],
  ['fork', onSession((ctx, id) => console.log(ctx.sessions.fork(id).id))],
  ['delete', onSession((ctx, id) => ctx.agents.delete(id))],
])

export const sessionsCommand: Command = {
  usage: `sessions ACTION
    list [--cwd FOLDER] [--archived] [--json]          the stored sessions, newest first
    search TEXT [--cwd FOLDER] [--limit N] [--json]    the sessions that have those words
    export ID|last [--format jsonl|html] [-o FILE]     with its subagents and attachments, and secrets masked
    import FILE [--cwd FOLDER]                         a log of Bridle, DSH, pi, Claude Code or Codex; prints the id
    replay ID|last [--ignore REGEX] [--keep] [--json]  its replies, through the real tools, in a scratch copy
    rename ID|last TITLE
    archive ID|last, unarchive ID|last
    fork ID|last                                       prints the copy's id
    delete ID|last                                     for good, with its subagents and attachments`,
  profile: 'headless',
  run([name = '', ...args], boot) {
    const action = ACTIONS.get(name)
    if (!action) throw usageError(`bridle sessions takes one of: ${[...ACTIONS.keys()].join(', ')}.`)
    return action(args, boot)
  },
}
