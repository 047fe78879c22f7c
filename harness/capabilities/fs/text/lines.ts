export const splitLines = (text: string): string[] => text.split(/\r?\n/)

export const lineStart = (text: string, at: number): number => (at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1)

/** Where the line after the one at `at` starts, or the end of the text. */
export const nextLine = (text: string, at: number): number => text.indexOf('\n', at) + 1 || text.length

export function countLineEnds(text: string, from = 0, to = text.length): number {
  let count = 0
  for (let at = text.indexOf('\n', from); at >= 0 && at < to; at = text.indexOf('\n', at + 1)) count++
  return count
}

export const numberLines = (lines: string[], first: number): string =>
  lines.map((line, index) => `${first + index}\t${line}`).join('\n')
