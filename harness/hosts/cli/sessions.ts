import { resolveFolder } from '#core/agent/agents'
import { parseOptions, usageError, type Command } from './command.ts'
import { printable } from './progress.ts'

const listSessions: Command['run'] = (args, boot) => {
  const { values } = parseOptions(args, { cwd: { type: 'string' }, json: { type: 'boolean' } })
  return boot((ctx) => {
    for (const { id } of ctx.store.list({ cwd: values.cwd && resolveFolder(values.cwd), parentId: null })) {
      const summary = ctx.sessions.summary(id)
      const { updatedAt, status, cwd, title } = summary
      const when = `${new Date(updatedAt).toISOString().slice(0, 16)}Z`
      console.log(
        '%s',
        values.json ? JSON.stringify(summary) : printable([id, when, status.padEnd(11), cwd, title].join('  ')),
      )
    }
    return 0
  })
}

const ACTIONS = new Map([['list', listSessions]])

export const sessionsCommand: Command = {
  usage: `sessions ACTION
    list [--cwd FOLDER] [--json]   the stored sessions, newest first`,
  profile: 'headless',
  run([name = '', ...args], boot) {
    const action = ACTIONS.get(name)
    if (!action) throw usageError(`bridle sessions takes one of: ${[...ACTIONS.keys()].join(', ')}.`)
    return action(args, boot)
  },
}
