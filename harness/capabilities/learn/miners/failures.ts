import { shapeOf, templateOf, wordsOf } from '../mining/commands.ts'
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

/** The commands and edits after a failure among which its remedy is looked for. */
const REACH = 8
/** The share of recoveries that one remedy must explain. Chance and habit explain fewer. */
const EXPLAINS = 0.6
/** A command that passes more often than this is flaky or finds real faults, and needs no other form. */
const SELDOM = 0.2

/** A failure, with the retries that failed too. */
interface Episode {
  mark: string
  failure: Call
  /** What succeeded after it. */
  next: Call[]
  /** The command passed straight after `next`. */
  recovered: boolean
}

function episodesOf({ calls }: Digest): Episode[] {
  const acts = calls.filter(({ kind }) => kind === 'command' || kind === 'edit')
  return acts.flatMap((failure, at) => {
    const { mark, failed } = failure
    const last = failed && acts.slice(Math.max(0, at - REACH), at).findLast((call) => call.mark === mark)
    if (!failed || (last && last.failed && acts[at - 1] === last)) return []
    const after = acts.slice(at + 1, at + 1 + REACH)
    const end = after.findIndex((call) => call.mark === mark && !call.failed)
    const next = (end < 0 ? after : after.slice(0, end)).filter((call) => !call.failed)
    return { mark, failure, next, recovered: end >= 0 }
  })
}

function isVariant(failed: string, other: string): boolean {
  const [before, after] = [failed, other].map((command) => wordsOf(shapeOf(command))) as [string[], string[]]
  const kept = before.filter((word) =>
    after.some((each) => each === word || each.endsWith(`/${word}`) || each.replace(/[\d.]+$/, '') === word),
  )
  return kept.length * 2 >= before.length
}

/** The calls that most episodes have, grouped, in the order in which they were made. */
function common(episodes: Placed<Episode>[], pick: (episode: Episode) => Call[]): Placed<Call>[][] {
  const keyOf = ({ mark, change = '' }: Call): string => mark + change
  const picked = episodes
    .toReversed()
    .flatMap((episode) =>
      Array.from(Map.groupBy(pick(episode), keyOf).values(), ([call]) => ({ ...call!, root: episode.root })),
    )
  return [...Map.groupBy(picked, keyOf).values()].filter(
    (calls) => calls.length >= EXPLAINS * episodes.length && sessionsAmong(calls) >= MIN_SESSIONS,
  )
}

function phrase(calls: Placed<Call>[]): string | undefined {
  const texts = textsOf(calls)
  return texts && withOptions(templateOf(texts), calls[0]!.options)
}

interface Remedy {
  title: string
  text: string
  /** The command that works in its place. */
  replacement?: string
}

function replacement(command: string, episodes: Placed<Episode>[], runs: Map<string, Call[]>): Remedy | undefined {
  const own = runs.get(episodes[0]!.mark)!
  if (own.filter(({ failed }) => !failed).length > SELDOM * own.length) return undefined
  const isOtherForm = ({ kind, text }: Call, { failure }: Episode): boolean =>
    kind === 'command' && isVariant(failure.text ?? '', text ?? failure.text ?? '')
  const forms = common(episodes, (episode) => episode.next.filter((call) => isOtherForm(call, episode)).slice(0, 1))
  // Quite another command counts only if it comes straight after, and is seldom run for any other reason.
  const others = common(episodes, ({ next, recovered }) => (recovered ? [] : next.slice(0, 1))).filter(
    (calls) => calls.length >= EXPLAINS * (runs.get(calls[0]!.mark)?.length ?? Infinity),
  )
  const [calls] = [...forms, ...others]
  const other = calls && phrase(calls)
  if (!other) return undefined
  return {
    title: `${command} fails, and ${other} works`,
    text: `Run ${other} instead of ${command}, which fails in this project.`,
    replacement: other,
  }
}

function preparation(command: string, episodes: Placed<Episode>[]): Remedy | undefined {
  const recovered = episodes.filter((episode) => episode.recovered)
  // Where code was changed, that is the likelier cause.
  const unedited = recovered.filter(({ next }) => next.every(({ kind }) => kind !== 'edit'))
  const steps = common(unedited, ({ next, failure }) =>
    next.filter(({ text }) => !text?.startsWith(`${failure.text} `)),
  ).map(phrase)
  if (steps.length > 0 && !steps.includes(undefined)) {
    const first = steps.join(', then ')
    return {
      title: `${command} fails until ${first} has run`,
      text: `Run ${first} before ${command}, which otherwise fails in this project.`,
    }
  }
  const [edits] = common(recovered, ({ next }) => next.filter(({ kind }) => kind === 'edit'))
  const file = edits && phrase(edits)
  if (!file) return undefined
  return {
    title: `${command} fails until ${file} is changed`,
    text: `Check ${file} before you run ${command}: it has often failed here until the same change was made to that file.`,
  }
}

/** A command that keeps failing, and what then makes it work: another form of it, a command before it, or one edit. */
export const failures: Miner = {
  async *find(sessions, breathe): AsyncIterable<Finding> {
    const runs = await gather(sessions, breathe, ({ calls }) => calls.filter(({ kind }) => kind === 'command'))
    const commonestFirst = [...(await gather(sessions, breathe, episodesOf))].sort(
      ([, a], [, b]) => b.length - a.length,
    )
    const given = new Set<string>()
    for (const [mark, episodes] of commonestFirst) {
      await breathe()
      const command = phrase(episodes.map(({ failure, root }) => ({ ...failure, root })))
      const remedy = command && (replacement(command, episodes, runs) ?? preparation(command, episodes))
      // Other failed attempts at one thing need no note of their own.
      if (!remedy || given.has(remedy.replacement ?? '')) continue
      given.add(remedy.replacement ?? mark)
      yield { kind: 'note', title: remedy.title, name: command, marks: [mark], text: () => remedy.text }
    }
  },
  occurrences: (marks, { calls }) =>
    calls.flatMap((call) => (call.failed && marks.includes(call.mark) ? [[call]] : [])),
}
