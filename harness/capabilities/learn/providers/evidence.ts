import type { SessionStore } from '#core/session/store'
import { corrections } from '../miners/corrections.ts'
import { failures } from '../miners/failures.ts'
import { approvals, reads, unused } from '../miners/habits.ts'
import { MIN_SESSIONS, sessionsAmong, type Breathe, type Miner } from '../miners/miner.ts'
import { sequences } from '../miners/sequences.ts'
import type { Digest, Spot } from '../mining/digest.ts'
import type { Accepted, Pattern, Period, Proposal } from '../results.ts'

export const MINERS: Record<Pattern, Miner> = {
  failure: failures,
  correction: corrections,
  approval: approvals,
  sequence: sequences,
  reads,
  unused,
}

const LINKS = 5
const MIN_SESSIONS_SINCE = 5
/** Of the share of sessions that it affected before. */
const RARER = 0.75

export interface Signature {
  pattern: Pattern
  marks: string[]
}

interface Sighting {
  id: string
  root: string
  occurrences: Spot[][]
}

export async function sightingsOf(
  { pattern, marks }: Signature,
  sessions: Digest[],
  breathe: Breathe,
): Promise<Sighting[]> {
  const sightings: Sighting[] = []
  for (const session of sessions) {
    const occurrences = MINERS[pattern].occurrences(marks, session)
    if (occurrences.length > 0) sightings.push({ id: session.id, root: session.root, occurrences })
    await breathe()
  }
  return sightings
}

const sum = <T>(things: T[], amount: (thing: T) => number): number =>
  things.reduce((total, thing) => total + amount(thing), 0)
const timesIn = (sightings: Sighting[]): number => sum(sightings, ({ occurrences }) => occurrences.length)

export function evidenceOf(sightings: Sighting[], among: number, store: SessionStore): Proposal['evidence'] {
  const spots = sightings.map(({ occurrences }) => occurrences.flat())
  const links = sightings.slice(-LINKS).flatMap(({ id, occurrences }) => {
    const session = store.summary(id)
    return session ? { session, seq: occurrences[0]![0]!.seq } : []
  })
  return {
    times: timesIn(sightings),
    sessions: sessionsAmong(sightings),
    among,
    steps: sum(spots, (own) => new Set(own.map(({ step }) => step)).size),
    tokens: sum(spots, (own) => sum(own, ({ tokens }) => tokens)),
    links: links.reverse(),
  }
}

/** Compares the sessions that began before an item was accepted with those that began since. */
export function check(
  sightings: Sighting[],
  sessions: Digest[],
  acceptedAt: number,
): Pick<Accepted, 'before' | 'since' | 'verdict'> {
  const earlier = new Set(sessions.flatMap(({ root, startedAt }) => (startedAt < acceptedAt ? root : [])))
  const [before, since] = [true, false].map((isEarlier): Period => {
    const inPeriod = ({ root }: { root: string }): boolean => earlier.has(root) === isEarlier
    const own = sightings.filter(inPeriod)
    return { sessions: sessionsAmong(sessions.filter(inPeriod)), affected: sessionsAmong(own), times: timesIn(own) }
  }) as [Period, Period]
  const expected = (since.sessions * before.affected) / (before.sessions || 1)
  // What was rare before can stay away for a while by luck.
  const isKnown =
    since.sessions >= MIN_SESSIONS_SINCE && Math.max(expected, since.affected) >= MIN_SESSIONS && before.affected > 0
  return { before, since, verdict: !isKnown ? 'too-early' : since.affected < RARER * expected ? 'rarer' : 'retire' }
}
