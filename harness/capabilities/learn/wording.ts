import type { Accepted, Pattern, Period, Proposal } from './results.ts'

const count = (amount: number, noun: string): string =>
  `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`

const MEASURES: Record<Pattern, string> = {
  failure: 'Failed',
  sequence: 'Done call by call',
  reads: 'Read at the start',
  approval: 'Asked',
  correction: 'Said',
  unused: 'Offered',
}

export const VERDICTS: Record<Accepted['verdict'], string> = {
  'too-early': 'Too early to tell',
  rarer: 'Rarer since',
  retire: 'No rarer since: consider removing it',
}

export function describeEvidence({ pattern, evidence }: Proposal): string {
  const { times, sessions, among, steps, tokens } = evidence
  const spent = tokens > 0 ? ` and ${count(Math.round(tokens), 'token')}` : ''
  const where = `${count(times, 'time')} in ${sessions} of ${count(among, 'session')}`
  return `${MEASURES[pattern]} ${where}, over ${count(steps, 'step')}${spent}`
}

export function describePeriod(pattern: Pattern, { times, affected, sessions }: Period): string {
  if (sessions === 0) return 'No sessions'
  return `${MEASURES[pattern]} ${count(times, 'time')} in ${affected} of ${count(sessions, 'session')}`
}
