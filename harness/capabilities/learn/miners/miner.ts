import type { Call, Digest, Spot } from '../mining/digest.ts'
import type { Kind } from '../results.ts'

/** What happens in fewer sessions may be chance. */
export const MIN_SESSIONS = 3

export interface Finding {
  kind: Kind
  title: string
  /** Words for the name of its file. */
  name: string
  /** What tells it from other findings, and finds it in a session. */
  marks: string[]
  text(id: string): string
}

/** Gives the host a turn if mining has held it for long. */
export type Breathe = () => Promise<void> | undefined

export interface Miner {
  /** `sessions` are oldest first. */
  find(sessions: Digest[], breathe: Breathe): AsyncIterable<Finding>
  /** Each time that it happened in a session, as the calls or messages that it took. */
  occurrences(marks: string[], session: Digest): Spot[][]
}

export type Placed<T> = T & { root: string }

export const sessionsAmong = (things: { root: string }[]): number => new Set(things.map(({ root }) => root)).size

/** Gathers things from all sessions by their marks, oldest first. */
export async function gather<T extends { mark: string }>(
  sessions: Digest[],
  breathe: Breathe,
  pick: (session: Digest) => T[],
): Promise<Map<string, Placed<T>[]>> {
  const groups = new Map<string, Placed<T>[]>()
  for (const session of sessions) {
    for (const thing of pick(session)) {
      if (!groups.has(thing.mark)) groups.set(thing.mark, [])
      groups.get(thing.mark)!.push({ ...thing, root: session.root })
    }
    await breathe()
  }
  return groups
}

/** The texts of calls, if enough sessions came to them on their own, with no secret in them. */
export function textsOf(calls: Placed<Call>[]): string[] | undefined {
  const fit = calls.filter(({ text }) => text !== undefined)
  return sessionsAmong(fit) >= MIN_SESSIONS ? fit.map(({ text }) => text!) : undefined
}

export const withOptions = (command: string, options?: string): string =>
  `\`${command}\`${options ? ` with \`${options}\`` : ''}`
