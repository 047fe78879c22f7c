import { hash } from 'node:crypto'

/** The strictest limit among providers. */
export const MAX_NAME = 64

/** Names that every provider accepts, no two alike. One that is already legal stays, whatever else is in the list. */
export function legalNames(names: string[], maxLength: number, illegal = /[^\w-]/g): Map<string, string> {
  const plain = (name: string): string => name.replaceAll(illegal, '_')
  const byPlain = Map.groupBy(new Set(names), plain)
  return new Map(
    names.map((name) => {
      const fits =
        name && plain(name).length <= maxLength && (plain(name) === name || byPlain.get(plain(name))!.length === 1)
      return [name, fits ? plain(name) : `${plain(name).slice(0, maxLength - 9)}-${hash('sha256', name).slice(0, 8)}`]
    }),
  )
}

/** A server's part has no `__` and does not end in `_`, so that a whole name can be read in only one way. */
export function serverPrefixes(names: string[]): Map<string, string> {
  const legal = legalNames(names, 32, /[^a-z\d-]+/gi)
  return new Map(
    Array.from(legal, ([name, part]) => [
      name,
      `mcp__${part.endsWith('_') ? part + hash('sha256', name).slice(0, 8) : part}__`,
    ]),
  )
}
