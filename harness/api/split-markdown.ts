const PART_CHARS = 2000
/** A list or paragraph with no blank line in it is cut at a line once it is this long. */
const MAX_PART_CHARS = 8000

/**
 * Cuts Markdown between top-level blocks into parts that can be drawn alone. Joined, they are the text again.
 * As the text grows only its last part changes, so a streaming reply is never parsed twice over.
 */
export function splitMarkdown(text: string): string[] {
  if (text.length <= PART_CHARS) return [text]
  const parts: string[] = []
  let start = 0
  let fence: string | undefined
  let afterBlank = false
  for (const { 0: line, index } of text.matchAll(/[^\n]*\n|[^\n]+/g)) {
    const limit = afterBlank ? PART_CHARS : MAX_PART_CHARS
    if (!fence && index - start >= limit && /^[^\s|]/.test(line)) {
      parts.push(text.slice(start, index))
      start = index
    }
    const marks = /^\s*(`{3,}(?!.*`)|~{3,})/.exec(line)?.[1]
    if (!fence) fence = marks
    else if (marks?.startsWith(fence) && line.trim() === marks) fence = undefined
    afterBlank = line.trim() === ''
  }
  return [...parts, text.slice(start)]
}
