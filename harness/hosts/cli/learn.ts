import { readFileSync } from 'node:fs'
import { visible } from '#capabilities/approvals/wording'
import { KINDS, type Accepted, type Insights, type Item, type Proposal } from '#capabilities/learn/results'
import { describeEvidence, describePeriod, VERDICTS } from '#capabilities/learn/wording'
import { resolveFolder } from '#core/agent/agents'
import { BridleError } from '#core/errors'
import { parseOptions, usageError, type Command } from './command.ts'

const ACTIONS = { accept: 'Accepted', dismiss: 'Dismissed', restore: 'Restored', remove: 'Removed', show: '' }

const indent = (lines: string[]): string => lines.join('\n').replaceAll('\n', '\n  ')
const heading = ({ id, kind, title }: Item): string => `${id}  ${KINDS[kind].label}: ${title}`

function describeProposal(proposal: Proposal): string {
  const links = proposal.evidence.links.slice(0, 3).map(({ session, seq }) => `  session ${session.id}, event ${seq}`)
  const file = `Would write ${proposal.file}:\n${proposal.text.replaceAll(/^/gm, '| ')}`
  return indent([heading(proposal), describeEvidence(proposal), ...links, file])
}

function describeAccepted(item: Accepted): string {
  const { pattern, before, since, verdict, file } = item
  const periods = [`Before: ${describePeriod(pattern, before)}`, `Since:  ${describePeriod(pattern, since)}`]
  return indent([heading(item), file, ...periods, VERDICTS[verdict]])
}

function report({ sessions, proposals, accepted, problems }: Insights): string {
  return [
    proposals.length > 0 ? `Proposed (${proposals.length})` : `Nothing to propose. Sessions read: ${sessions}.`,
    ...proposals.map(describeProposal),
    ...(accepted.length > 0 ? [`Accepted (${accepted.length})`, ...accepted.map(describeAccepted)] : []),
    ...problems.map((problem) => `Not in effect: ${problem}`),
  ].join('\n\n')
}

export const learnCommand: Command = {
  usage: `learn [accept|dismiss|restore|remove|show ID]
  List what this project's sessions suggest and how accepted items have fared, or act on one.
    --cwd FOLDER            the project, if not this folder
    --dismissed             list the dismissed proposals
    --json                  print everything, with the figures behind the charts
    --from FILE             accept: use this text in place of the proposed one
    --polish                show: print the default model's wording of a note or a skill`,
  profile: 'headless',
  run(args, boot) {
    const flag = { type: 'boolean' } as const
    const options = {
      cwd: { type: 'string' },
      from: { type: 'string' },
      dismissed: flag,
      json: flag,
      polish: flag,
    } as const
    const { values, positionals } = parseOptions(args, options)
    const [action, id = ''] = positionals as [(keyof typeof ACTIONS)?, string?]
    if (action && (!Object.hasOwn(ACTIONS, action) || positionals.length !== 2)) {
      throw usageError('Use `bridle learn [accept|dismiss|restore|remove|show ID]`.')
    }
    if ((values.from && action !== 'accept') || (values.polish && action !== 'show')) {
      throw usageError('--from goes with accept, and --polish with show.')
    }
    const print = (text: string): number => (console.log('%s', visible(text)), 0)
    return boot(async ({ learn }) => {
      const project = resolveFolder(values.cwd ?? '.')
      const learner = await learn.learner()
      const insights = await learner.insights(project)
      const { proposals, dismissed, accepted } = insights
      if (!action && values.json) return (console.log('%s', JSON.stringify(insights)), 0)
      if (!action) return print(values.dismissed ? dismissed.map(describeProposal).join('\n\n') : report(insights))

      const all = [...proposals, ...dismissed, ...accepted]
      const among = { accept: all, show: all, dismiss: proposals, restore: dismissed, remove: accepted }[action]
      const item = among.find((each) => each.id === id)
      if (!item) throw new BridleError('NO_PROPOSAL', `There is no "${id}" to ${action}. See \`bridle learn\`.`)
      if (action === 'show') {
        if (values.polish && !item.file.endsWith('.md'))
          throw usageError('Only a note or a skill has wording to polish.')
        return print(values.polish ? await learner.polish(item.text) : item.text)
      }
      if (action !== 'accept') await learner[action](project, id)
      else
        await learner.accept(project, id, values.from ? new TextDecoder().decode(readFileSync(values.from)) : item.text)
      return print(`${ACTIONS[action]} ${action === 'accept' || action === 'remove' ? item.file : id}`)
    })
  },
}
