import type { Entry } from '#api/replay'
import { t } from '../../language/translate.ts'
import { describe, isFailure, kindOf } from './describe.ts'

export const SHOWN = {
  main: t('Main events'),
  input: t('Input'),
  model: t('Model'),
  tool: t('Tools'),
  waiting: t('Waiting'),
  failures: t('Failures'),
  all: t('All events'),
}

export interface Filter {
  shown: keyof typeof SHOWN
  /** A session's id, or empty for every lane. */
  lane: string
  text: string
}

/** They hold numbers, ids and signatures, in which a search would find only noise. */
const UNSEARCHED = new Set(['runs', 'opaque', 'id', 'callId', 'role', 'type'])

function contains(value: unknown, pattern: RegExp): boolean {
  if (typeof value === 'string') return pattern.test(value)
  if (typeof value !== 'object' || value === null) return false
  for (const name in value) if (!UNSEARCHED.has(name) && contains(value[name as keyof object], pattern)) return true
  return false
}

export function matcher({ shown, lane, text }: Filter): (entry: Entry) => boolean {
  const pattern =
    text.trim() &&
    new RegExp(
      text.trim().replace(/[^\w\s]/g, (sign) => (sign < '\x7f' ? `\\${sign}` : sign)),
      'i',
    )
  return (entry) => {
    const { event } = entry
    if (lane && entry.lane.id !== lane) return false
    const kind = kindOf(event)
    const isShown =
      shown === 'failures'
        ? isFailure(event)
        : shown === 'main'
          ? kind !== 'other' || isFailure(event)
          : shown === 'all' || shown === kind
    return isShown && (!pattern || contains(event.data, pattern) || pattern.test(describe(event)[0]))
  }
}
