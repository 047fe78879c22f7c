export interface Catalogue {
  /** By the English that is given to `t` or `rich`. */
  window: Record<string, string>
  /** By the English that the harness sends, with a placeholder for each part that varies. The first match wins. */
  host: Record<string, string>
  /** What went wrong, by an error's code. */
  errors: Record<string, string>
}

/** `{name}`, or a number with its unit: `{count file|files}`, `{count 个文件}`. */
const PLACEHOLDER = /\{(\w+)(?: ([^{}]+))?\}/g
/** A longer text is no fixed one, and matching it could take long. */
const MAX_MATCHED = 1000

export const placeholdersOf = (text: string): string[] => [...text.matchAll(PLACEHOLDER)].map(([, name]) => name!)

/** The text in pieces, with the values in their places. A value is never read for placeholders of its own. */
export function fill<Value>(text: string, values: Record<string, Value>, locale: string): (string | Value)[] {
  return text.split(PLACEHOLDER).flatMap<string | Value>((piece, index, pieces) => {
    if (index % 3 !== 1) return index % 3 === 0 ? piece : []
    const value = values[piece]!
    const [one, many = one] = pieces[index + 1]?.split('|') ?? []
    return [one ? `${Number(value).toLocaleString(locale)} ${value === 1 ? one : many}` : value]
  })
}

/** Gives the function that translates a finished English text, or returns nothing if no entry fits it. */
export function matcher(entries: Record<string, string>): (text: string) => string | undefined {
  const patterns = Object.entries(entries)
    .filter(([english]) => english.includes('{'))
    .map(([english, translation]) => {
      const source = english
        .replace(/[.*+?^$()[\]\\]/g, '\\$&')
        .replace(PLACEHOLDER, (_, name: string, unit?: string) =>
          unit ? `(?<${name}>[\\d,]+) (?:${unit})` : `(?<${name}>.+?)`,
        )
      return { pattern: new RegExp(`^${source}$`, 's'), translation }
    })
  return (text) => {
    if (Object.hasOwn(entries, text)) return entries[text]
    const found = text.length <= MAX_MATCHED ? patterns.find(({ pattern }) => pattern.test(text)) : undefined
    return found && fill(found.translation, found.pattern.exec(text)!.groups!, 'en').join('')
  }
}
