import { stringify } from 'yaml'
import { BLANK, templateOf } from '../mining/commands.ts'
import type { Call, Digest } from '../mining/digest.ts'
import {
  gather,
  MIN_SESSIONS,
  sessionsAmong,
  textsOf,
  withOptions,
  type Finding,
  type Miner,
  type Placed,
} from './miner.ts'

const [MIN_LENGTH, MAX_LENGTH] = [3, 10]
/** The next call of a sequence is among this many: others may come in between. */
const REACH = 4
/** The share of a sequence's runs in which a call must follow, to be part of it. */
const USUALLY = 0.6
/** In nats, how unlikely that must be by chance, for each call. 3 is one in twenty. */
const MIN_SURPRISE = 3

/** One run of a sequence, as places in a session's calls. */
interface Run {
  root: string
  calls: Call[]
  places: number[]
}

interface Step {
  kind: Call['kind']
  text: string
  options?: string
}

const byHand = ({ calls }: Digest): Call[] => calls.filter(({ failed, nested }) => !failed && !nested)

/** Minus the log of Chernoff's bound on `hits` of `tries` by a chance of `odds` each. */
function surprise(hits: number, tries: number, odds: number): number {
  const share = hits / tries
  if (share <= odds) return 0
  return hits * Math.log(share / odds) + (hits < tries ? (tries - hits) * Math.log((1 - share) / (1 - odds)) : 0)
}

/** The runs with one more call at one end: the nearest of those that usually come there. */
function extend(
  runs: Run[],
  way: 1 | -1,
  frequency: (mark: string) => number,
): { runs: Run[]; surprise: number } | undefined {
  const neighbours = new Map<string, { run: Run; at: number; gap: number }[]>()
  for (const run of runs) {
    const seen = run.places.map((at) => run.calls[at]!.mark)
    for (let gap = 1; gap <= REACH; gap++) {
      const at = run.places.at(way > 0 ? -1 : 0)! + way * gap
      const mark = run.calls[at]?.mark
      if (!mark || seen.includes(mark)) continue
      seen.push(mark)
      if (!neighbours.has(mark)) neighbours.set(mark, [])
      neighbours.get(mark)!.push({ run, at, gap })
    }
  }
  const [nearest] = [...neighbours]
    .filter(([, found]) => found.length >= Math.max(MIN_SESSIONS, USUALLY * runs.length))
    .map(([mark, found]) => {
      const gap = found.reduce((sum, each) => sum + each.gap, 0) / found.length
      const odds = 1 - (1 - frequency(mark)) ** Math.min(REACH, 2 * gap - 1)
      const longer = found.map(({ run, at }) => ({
        ...run,
        places: way > 0 ? [...run.places, at] : [at, ...run.places],
      }))
      return { gap, runs: longer, surprise: surprise(found.length, runs.length, odds) }
    })
    .filter((each) => each.surprise >= MIN_SURPRISE * each.gap && sessionsAmong(each.runs) >= MIN_SESSIONS)
    .sort((a, b) => a.gap - b.gap)
  return nearest
}

function stepOf(calls: Placed<Call>[]): Step | undefined {
  const texts = textsOf(calls)
  return texts && { kind: calls[0]!.kind, text: templateOf(texts), options: calls.at(-1)!.options }
}

function instruction({ kind, text, options }: Step): string {
  const verbs = { command: 'Run', look: 'Run', read: 'Read', edit: 'Edit', tool: 'Call' }
  return `${verbs[kind]} ${withOptions(text, options)}`
}

/** Nothing, if the step takes judgement, leave or waiting. */
function statement({ kind, text, options }: Step): string | undefined {
  if (kind === 'read') return `console.log((await tools.read({ path: ${JSON.stringify(text)} })).content)`
  if (kind === 'tool') return options && `console.log(await tools.${text}(${options}))`
  return kind === 'edit' || options || text.includes(BLANK) ? undefined : `await run(${JSON.stringify(text)})`
}

const RUN = `async function run(command) {
  const { output, exitCode } = await tools.bash({ command })
  console.log(\`$ \${command}\\n\${output}\`)
  if (exitCode !== 0) throw new Error(\`\${command} failed, so the rest was not run.\`)
}`

function findingOf(steps: Step[], marks: string[]): Finding {
  const chain = steps.map(({ text }) => `\`${text}\``).join(' → ')
  const shared = { title: chain, name: steps.find(({ kind }) => kind === 'command')?.text ?? steps[0]!.text, marks }
  const statements = steps.map(statement)
  if (!statements.includes(undefined)) {
    return { ...shared, kind: 'program', text: () => `// ${chain}\n${statements.join('\n')}\n\n${RUN}` }
  }
  const description = `A routine of this project: ${chain}. Use it when a task calls for one of these steps.`.slice(
    0,
    1000,
  )
  const list = steps.map((step, at) => `${at + 1}. ${instruction(step)}`).join('\n')
  const advice = `Fill in each ${BLANK} for the task. Join commands that follow each other with && in one call.`
  return {
    ...shared,
    kind: 'skill',
    text: (name) => `---\n${stringify({ name, description }, { lineWidth: 0 })}---\n\n${list}\n\n${advice}`,
  }
}

/** Grows a sequence both ways from each command, for as long as the same call comes next more often than by chance. */
export const sequences: Miner = {
  async *find(sessions, breathe): AsyncIterable<Finding> {
    const places = await gather(sessions, breathe, (session) =>
      byHand(session).map(({ mark, kind }, at, calls) => ({ mark, kind, calls, places: [at] })),
    )
    const total = places.values().reduce((sum, { length }) => sum + length, 0)
    const frequency = (mark: string): number => places.get(mark)!.length / total
    const seeds = [...places.values()].filter(
      (runs) => ['command', 'look'].includes(runs[0]!.kind) && sessionsAmong(runs) >= MIN_SESSIONS,
    )
    const grown: Run[][] = []
    for (const seed of seeds) {
      let [runs, surprising]: [Run[], number] = [seed, 0]
      for (const way of [1, -1] as const) {
        for (let next; runs[0]!.places.length < MAX_LENGTH && (next = extend(runs, way, frequency)); await breathe()) {
          runs = next.runs
          surprising += next.surprise
        }
      }
      await breathe()
      // One chance in a hundred that any seed gets this far by luck.
      if (runs[0]!.places.length >= MIN_LENGTH && surprising >= Math.log(100 * seeds.length)) grown.push(runs)
    }

    const taken = new Set<string>()
    const weight = (runs: Run[]): number => runs.length * runs[0]!.places.length ** 2
    for (const runs of grown.sort((a, b) => weight(b) - weight(a))) {
      const columns = runs[0]!.places.map((_, index) =>
        runs.map(({ root, calls, places }) => ({ ...calls[places[index]!]!, root })),
      )
      const marks = columns.map(([call]) => call!.mark)
      if (marks.filter((mark) => taken.has(mark)).length * 2 > marks.length) continue
      for (const mark of marks) taken.add(mark)
      const steps = columns.map(stepOf)
      const commands = steps.filter((step) => step?.kind === 'command' || step?.kind === 'look')
      const isWork = commands.length > 1 || commands[0]?.kind === 'command'
      if (isWork && steps.every((step) => step !== undefined)) yield findingOf(steps, marks)
      await breathe()
    }
  },
  occurrences(marks, session) {
    const calls = byHand(session)
    return calls.flatMap((first, start) => {
      if (first.mark !== marks[0]) return []
      const run = [start]
      for (const mark of marks.slice(1)) {
        const from = run.at(-1)! + 1
        const gap = calls.slice(from, from + REACH).findIndex((call) => call.mark === mark)
        if (gap < 0) return []
        run.push(from + gap)
      }
      return [run.map((at) => calls[at]!)]
    })
  },
}
