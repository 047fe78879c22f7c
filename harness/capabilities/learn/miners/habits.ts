import { stringify } from 'yaml'
import { describeRule } from '#capabilities/approvals/wording'
import { canHoldRule } from '../files.ts'
import type { Call, Digest } from '../mining/digest.ts'
import { markOf } from '../mining/marks.ts'
import { gather, MIN_SESSIONS, sessionsAmong, textsOf, type Finding, type Miner } from './miner.ts'

const FIRST_READS = 6
const NEARLY_ALL = 0.7
/** Habits are judged by the latest sessions. */
const RECENT = 50
const MIN_UNUSED_SESSIONS = 20
/** An agent cannot work without these, or a mode that the person turns on needs them. */
const ESSENTIAL =
  /^(bash|read|write|edit|glob|grep|str_replace_editor|run_code|use_tool|job|ask|plan|goal|subagent_control|run_program)$/

const isTop = ({ id, root }: Digest): boolean => id === root

/** The first few files that a session reads before it changes any. */
function openingOf(session: Digest): Call[] {
  const firstEdit = session.calls.findIndex(({ kind }) => kind === 'edit')
  const reads = session.calls.slice(0, firstEdit < 0 ? undefined : firstEdit).filter(({ kind }) => kind === 'read')
  const firsts = Array.from(Map.groupBy(reads, ({ mark }) => mark).values(), ([call]) => call!)
  return isTop(session) ? firsts.slice(0, FIRST_READS) : []
}

export const reads: Miner = {
  async *find(sessions, breathe): AsyncIterable<Finding> {
    const working = sessions.filter((session) => isTop(session) && session.calls.length > 0).slice(-RECENT)
    const usual = [...(await gather(working, breathe, openingOf))].filter(
      ([, calls]) => calls.length >= NEARLY_ALL * working.length && textsOf(calls),
    )
    const files = usual.map(([, calls]) => textsOf(calls)![0]!).sort()
    if (files.length === 0) return
    const lead =
      'Nearly every task here needs these files, so they come with the first message. Do not read them again unless they change.'
    yield {
      kind: 'note',
      title: `Sessions start by reading ${files.map((file) => `\`${file}\``).join(', ')}`,
      name: 'read first',
      marks: usual.map(([mark]) => mark),
      text: () => [lead, ...files.map((file) => `@${file}`)].join('\n'),
    }
  },
  occurrences(marks, session) {
    const calls = openingOf(session).filter(({ mark }) => marks.includes(mark))
    return calls.length > 0 ? [calls] : []
  },
}

export const approvals: Miner = {
  async *find(sessions, breathe): AsyncIterable<Finding> {
    for (const [mark, answers] of await gather(sessions, breathe, ({ asked }) => asked)) {
      const { rule } = answers[0]!
      // One refusal shows that the person wants to be asked.
      if (sessionsAmong(answers) < MIN_SESSIONS || answers.some(({ allowed }) => !allowed) || !canHoldRule(rule))
        continue
      const { subject, isCommand, may } = describeRule(rule)
      const title = `${isCommand ? `\`${subject}\`` : subject} ${may} without asking`
      yield { kind: 'rule', title, name: subject, marks: [mark], text: () => stringify(rule, { lineWidth: 0 }) }
    }
  },
  occurrences: (marks, { asked }) => asked.flatMap((answer) => (marks.includes(answer.mark) ? [[answer]] : [])),
}

/** The tools of an MCP server go together. */
const familyOf = (tool: string): string => tool.replace(/^(mcp__.+?__).*/, '$1*')
const familyMarks = new Map<string, string>()
const familyMark = (tool: string): string =>
  familyMarks.get(tool) ?? familyMarks.set(tool, markOf(familyOf(tool))).get(tool)!

export const unused: Miner = {
  async *find(sessions, breathe): AsyncIterable<Finding> {
    const used = new Set(sessions.flatMap(({ charts }) => Object.keys(charts.tools).map(familyMark)))
    const offering = sessions.filter((session) => isTop(session) && session.offered.length > 0)
    const isStillOffered = (mark: string): boolean =>
      offering.slice(-MIN_SESSIONS).some(({ offered }) => offered.some(([name]) => familyMark(name) === mark))
    const offers = await gather(offering, breathe, ({ offered }) =>
      offered.map(([name]) => ({ name, mark: familyMark(name) })).filter(({ mark }) => !used.has(mark)),
    )
    for (const [mark, tools] of offers) {
      const family = familyOf(tools[0]!.name)
      if (ESSENTIAL.test(family) || sessionsAmong(tools) < MIN_UNUSED_SESSIONS || !isStillOffered(mark)) continue
      const server = /^mcp__(.+)__\*$/.exec(family)?.[1]
      const title = server
        ? `No tool of the MCP server \`${server}\` is ever used`
        : `The tool \`${family}\` is never used`
      yield { kind: 'tool-off', title, name: server ?? family, marks: [mark], text: () => stringify([family]) }
    }
  },
  occurrences(marks, { offered, steps }) {
    const tokens = offered.reduce((sum, [name, size]) => sum + (marks.includes(familyMark(name)) ? size : 0), 0)
    return tokens > 0 ? [Array.from({ length: steps }, (_, step) => ({ seq: 0, step, tokens }))] : []
  },
}
