import { BridleError } from '#core/errors'
import { textOf } from '#core/llm/messages'
import type { SessionEvent } from '#core/session/events'
import type { SearchMatch } from './results.ts'
import { SEARCH_TOOL } from './search.ts'

const MAX_QUERY_CHARS = 1000
const LONG_OUTPUT = 4000
const SNIPPET = { before: 60, after: 200 }

/** Scripts in which one or two characters make a word. */
const DENSE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu

/**
 * The index finds any run of three characters. So that it also finds a Chinese word of one or two, each such character
 * stands between spaces. Letter case and punctuation are dropped.
 */
function normalise(text: string): string {
  const spaced = text.normalize('NFKC').toLowerCase().replaceAll(DENSE, ' $& ')
  return spaced.replaceAll(/[^\p{L}\p{N}\p{M}]+/gu, ' ')
}

/** The values in a call's arguments, which need not be sound JSON. */
function stringsIn(json: string): string {
  const values = Array.from(json.matchAll(/"([^"\\]*(?:\\.[^"\\]*)*)"?(\s*:)?/g), ([, text, isKey]) =>
    isKey ? '' : text,
  )
  return values
    .join(' ')
    .replaceAll(/\\[nrt]/g, ' ')
    .replaceAll('\\"', '"')
}

/** Searches are left out, or each would find itself. */
function searchable({ type, data }: SessionEvent): { from: SearchMatch['from']; text: string } | undefined {
  if (type === 'session/titled') return { from: 'title', text: data.title }
  if (type === 'user/message' && !data.message.key) {
    return { from: data.message.source === 'person' ? 'person' : 'tool', text: textOf(data.message.content) }
  }
  if (type === 'tool/result' && data.message.name !== SEARCH_TOOL) {
    return { from: 'tool', text: textOf(data.message.content) }
  }
  if (type !== 'assistant/message') return undefined
  const calls = data.message.content.flatMap((block) =>
    block.type === 'tool-call' && block.name !== SEARCH_TOOL ? stringsIn(block.arguments) : [],
  )
  return { from: 'agent', text: [textOf(data.message.content), ...calls].join('\n') }
}

/** Long output is indexed with each word once, which keeps the index small. */
export function indexedText(event: SessionEvent): string | undefined {
  const { from, text } = searchable(event) ?? {}
  if (!text) return undefined
  const isBulky = from === 'tool' && text.length > LONG_OUTPUT
  return normalise(` ${isBulky ? [...new Set(text.split(/\s+/))].join(' ') : text} `)
}

/** The query's words and phrases as they are in the index. One of under three characters must be a whole word. */
export function termsOf(query: string): string[] {
  if (query.length > MAX_QUERY_CHARS) {
    throw new BridleError('BAD_QUERY', `A search may have ${MAX_QUERY_CHARS} characters.`)
  }
  const terms = (query.match(/["“][^"”]+["”]|\S+/g) ?? []).map((term) => normalise(term).trim()).filter(Boolean)
  if (terms.length === 0) throw new BridleError('BAD_QUERY', 'Search for at least one letter or digit.')
  return terms.map((term) => (Array.from(term).length < 3 ? ` ${term} ` : term))
}

export function matchIn(event: SessionEvent, terms: string[]): SearchMatch[] {
  const found = searchable(event)
  if (!found) return []
  const text = found.text.normalize('NFKC').replaceAll(/\s+/g, ' ').trim()
  // A term has only letters, digits and spaces, so it is safe in a pattern.
  const longest = terms.toSorted((a, b) => b.length - a.length)[0]!
  const pattern = longest.trim().replaceAll(' ', String.raw`[^\p{L}\p{N}]*`)
  const wholeWord = longest.startsWith(' ') && new RegExp(String.raw`\b${pattern}\b`, 'iu').exec(text)
  const { index, 0: word } = wholeWord || new RegExp(pattern, 'iu').exec(text) || { index: 0, 0: '' }
  const [start, end] = [Math.max(0, index - SNIPPET.before), index + word.length]
  const before = (start > 0 ? '…' : '') + text.slice(start, index)
  const after = text.slice(end, end + SNIPPET.after) + (text.length > end + SNIPPET.after ? '…' : '')
  return [{ seq: event.seq, from: found.from, snippet: [before.toWellFormed(), word, after.toWellFormed()] }]
}
