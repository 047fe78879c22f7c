const PART_CHARS = 2000
/** A list, table or paragraph with no blank line in it is cut at a line once it is this long. */
const MAX_PART_CHARS = 6000

const TABLE_RULE = /^[ |:]*-[ |:-]*\s*$/

/**
 * Cuts Markdown into parts that can be drawn alone: between top-level blocks where it can, and never inside fenced
 * code. As the text grows only its last part changes, so a streaming reply is not parsed over and over.
 */
export function splitMarkdown(text: string): string[] {
  if (text.length <= PART_CHARS) return [text]
  const parts: string[] = []
  let start = 0
  let fence: string | undefined
  let previous = ''
  /** The first two lines of the table that this line is in, and those that the current part repeats. */
  let tableHead = ''
  let repeated = ''
  for (const { 0: line, index } of text.matchAll(/[^\n]*\n|[^\n]+/g)) {
    const isTopLevel = /^\S/.test(line)
    const limit = !isTopLevel ? 2 * MAX_PART_CHARS : previous.trim() === '' ? PART_CHARS : MAX_PART_CHARS
    if (!fence && index - start >= limit && line.trim() !== '') {
      parts.push(repeated + text.slice(start, index))
      start = index
      repeated = tableHead
    }
    const marks = /^\s*(?:[-*+] +|\d+[.)] +)?(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1]
    if (!fence) fence = marks
    else if (marks?.startsWith(fence) && line.trim() === marks) fence = undefined
    if (fence || line.trim() === '') tableHead = ''
    else if (!tableHead && line.includes('|') && TABLE_RULE.test(line)) tableHead = previous + line
    previous = line
  }
  return [...parts, repeated + text.slice(start)]
}
