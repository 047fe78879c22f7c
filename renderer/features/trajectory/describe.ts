import { textOf, type Message, type SessionEvent } from '#api/log'
import type { Span } from '#api/replay'
import { errorText, fromHost, t } from '../../language/translate.ts'
import { formatDuration } from '../../ui/format.ts'

export type Kind = Span['kind'] | 'other'

const KINDS: Partial<Record<SessionEvent['type'], Kind>> = {
  'assistant/message': 'model',
  'request/error': 'model',
  'compaction/end': 'model',
  'tool/call': 'tool',
  'tool/result': 'tool',
  'job/started': 'tool',
  'job/ended': 'tool',
  'person/asked': 'waiting',
  'approval/decided': 'waiting',
  'retry/waiting': 'waiting',
}

export function kindOf({ type, data }: SessionEvent): Kind {
  return type === 'user/message' && !data.message.key ? 'input' : (KINDS[type] ?? 'other')
}

export function isFailure({ type, data }: SessionEvent): boolean {
  if (type === 'tool/result') return data.message.errorCode !== undefined
  if (type === 'turn/end' || type === 'subagent/settled') return !['completed', 'forked'].includes(data.outcome)
  return type === 'request/error' || (type === 'job/ended' && data.status === 'failed')
}

const LINE_CHARS = 300

/** What a message says, or else the tools that it calls. */
export function gistOf({ content }: Message): string {
  const calls = content.flatMap((block) => (block.type === 'tool-call' ? block.name : []))
  return (
    textOf(content).slice(0, LINE_CHARS).trim() ||
    (calls.length > 0 ? t('Calls {calls}', { calls: calls.join(', ') }) : '')
  )
}

/** `job/started` as `Job started`. */
const inWords = (type: string): string =>
  fromHost(type.replace(/[/-]/g, ' ').replace(/^./, (first) => first.toUpperCase()))

/** The words and numbers in an event of any type, without its ids. */
function valuesIn(data: object): string {
  const values = Object.entries(data).filter(([name, value]) => !/^id$|Id$/.test(name) && typeof value !== 'object')
  return values.map(([, value]) => String(value).slice(0, LINE_CHARS)).join(' · ')
}

/** An event as a name and a line. */
export function describe({ type, data }: SessionEvent): [name: string, line: string] {
  switch (type) {
    case 'user/message': {
      const { source, key, label } = data.message
      return [
        source === 'person' ? t('You') : key ? t('Context') : inWords(source),
        fromHost(label) ?? gistOf(data.message),
      ]
    }
    case 'inbox/queued':
      return [t('Queued'), gistOf(data.message)]
    case 'assistant/message':
      return [t('Reply'), gistOf(data.message)]
    case 'request/error':
      return [t('Request failed'), errorText(data.error)]
    case 'request/header':
      return [t('Request header'), t('{id}, {count} tools', { id: data.model.id, count: data.tools.length })]
    case 'model/selected':
      return [t('Model selected'), data.model.id]
    case 'tool/call':
      return [data.name, data.title.slice(0, LINE_CHARS)]
    case 'tool/result':
      return [data.message.errorCode ? t('Failed') : t('Result'), gistOf(data.message)]
    case 'approval/decided':
      return [data.allowed ? t('Allowed') : t('Refused'), data.needs.map(({ reason }) => fromHost(reason)).join(' ')]
    case 'person/asked':
      return [t('Waiting for you'), inWords(data.kind)]
    case 'retry/waiting':
      return [t('Waiting to retry'), errorText(data.error)]
    case 'subagent/started':
      return [t('Subagent'), data.name]
    case 'files/changed':
      return [
        t('Files changed'),
        data.changes
          .slice(0, 20)
          .map(({ path }) => path)
          .join(', '),
      ]
    case 'import/inert':
      return [inWords(data.type), t('Imported, with no effect here')]
    default:
      return [inWords(type), valuesIn(data)]
  }
}

/** A place on the timeline's clock, as `1:05` or, to `digits` decimals, `1:05.2`. */
export function formatClock(ms: number, digits = 0): string {
  const seconds = Number((Math.max(0, ms) / 1000).toFixed(digits))
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60]
  const end = (seconds % 60).toFixed(digits).padStart(digits > 0 ? digits + 3 : 2, '0')
  return hours > 0 ? `${hours}:${String(minutes).padStart(2, '0')}:${end}` : `${minutes}:${end}`
}

export const formatSpan = (ms: number): string => (ms < 1000 ? `${Math.round(ms)}ms` : formatDuration(ms))
