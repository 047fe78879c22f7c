import { BridleError } from './errors.ts'

const MAX_LEVELS = 100
const MAX_VALUES = 300_000

/** Where the string that opens at `start` closes. */
function stringEnd(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let slashes = 0
    while (text[at - slashes - 1] === '\\') slashes++
    if (slashes % 2 === 0) return at
  }
  return text.length
}

/** For JSON from outside. Parsed, it can take thirty times its size, and whatever walks it can run out of stack. */
export function parseJson(text: string): unknown {
  for (let at = 0, levels = 0, values = 0; at < text.length; at++) {
    const char = text[at]
    if (char === '"') at = stringEnd(text, at)
    else if (char === ']' || char === '}') levels--
    else if (char === ',' || char === '[' || char === '{') {
      if (char !== ',' && ++levels > MAX_LEVELS)
        throw new BridleError('TOO_LARGE', `The JSON is nested over ${MAX_LEVELS} levels deep`)
      if (++values > MAX_VALUES) throw new BridleError('TOO_LARGE', `The JSON has over ${MAX_VALUES} values`)
    }
  }
  return JSON.parse(text)
}
