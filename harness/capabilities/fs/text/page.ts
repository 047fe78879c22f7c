import { countLineEnds, nextLine } from './lines.ts'

interface Limits {
  lines: number
  characters: number
  columns: number
}

/** Keeps one run of lines out of text that arrives in pieces, and counts all of them, in bounded memory. */
export class Page {
  isFull = false
  readonly #first: number
  readonly #limits: Limits
  #content = ''
  #kept = 0
  #lineEnds = 0
  /** The line that has not ended yet: its start, and its whole length. */
  #open = ''
  #openLength = 0
  #endsInLine = false
  #wasCut = false

  constructor(first: number, limits: Limits) {
    this.#first = first
    this.#limits = { ...limits, columns: Math.min(limits.columns, limits.characters) }
  }

  add(text: string): void {
    if (text) this.#endsInLine = !text.endsWith('\n')
    let at = 0
    while (at < text.length && !this.isFull) {
      const end = nextLine(text, at)
      const isWanted = this.#lineEnds + 1 >= this.#first
      if (isWanted) {
        if (this.#openLength <= this.#limits.columns) this.#open += text.slice(at, end)
        this.#openLength += end - at
      }
      at = end
      if (text[end - 1] !== '\n') break
      this.#lineEnds++
      if (isWanted) this.#keepLine()
    }
    this.#lineEnds += countLineEnds(text, at)
  }

  end(): { content: string; firstLine: number; lastLine: number; totalLines: number; truncated: boolean } {
    if (this.#open) this.#keepLine()
    const totalLines = this.#lineEnds + Number(this.#endsInLine)
    const truncated = this.#wasCut || this.#kept < totalLines
    return {
      content: this.#content,
      firstLine: this.#first,
      lastLine: this.#first + this.#kept - 1,
      totalLines,
      truncated,
    }
  }

  #keepLine(): void {
    const { lines, characters, columns } = this.#limits
    const isLong = this.#openLength > columns
    this.#content += isLong
      ? `${this.#open.slice(0, columns)}… [cut: the line has ${this.#openLength} characters]\n`
      : this.#open
    this.#wasCut ||= isLong
    this.#open = ''
    this.#openLength = 0
    this.isFull = ++this.#kept >= lines || this.#content.length >= characters
  }
}
