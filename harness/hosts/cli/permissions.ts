import path from 'node:path'
import { describeRule, visible } from '#capabilities/approvals/wording'
import { resolveFolder } from '#core/agent/agents'
import { realPath } from '#native-sandbox/paths'
import { parseOptions, usageError, type Command } from './command.ts'

export const rulesCommand: Command = {
  usage: `rules [revoke ID]
  List what is always allowed in each project, or take a rule back.`,
  profile: 'headless',
  run(args, boot) {
    const [action, ...ids] = parseOptions(args, {}).positionals
    if (action && (action !== 'revoke' || ids.length === 0)) throw usageError('Use `bridle rules [revoke ID]`.')
    return boot(({ approvals }) => {
      for (const id of ids) approvals.revoke(id)
      for (const { id, project, rule } of action ? [] : approvals.rules()) {
        const { subject, may } = describeRule(rule)
        console.log('%s', [id, visible(project), `${subject.replaceAll('\n', '\\n')} ${may}`].join('\t'))
      }
      return 0
    })
  },
}

export const trustCommand: Command = {
  usage: `trust [FOLDER]
  Let a project's configuration, as it is now, run outside the sandbox.
    --revoke                take that back
    --list                  list the trusted projects`,
  profile: 'headless',
  run(args, boot) {
    const { values, positionals } = parseOptions(args, { revoke: { type: 'boolean' }, list: { type: 'boolean' } })
    const [folder = '.'] = positionals
    return boot(({ trust }) => {
      if (values.list) {
        for (const project of trust.list()) console.log('%s\t%s', trust.status(project).state, visible(project))
      } else if (values.revoke) {
        trust.revoke(realPath(path.resolve(folder)))
      } else {
        const { project, digest, files } = trust.status(resolveFolder(folder))
        trust.grant(project, digest)
        console.log('%s', visible([`Trusted ${project}`, ...files].join('\n  ')))
      }
      return 0
    })
  },
}
