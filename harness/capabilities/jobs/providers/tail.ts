/** The end of a stream of text, in bounded memory. */
export class Tail {
  readonly #limit: number
  #text = ''
  #skipped = 0

  constructor(limit: number) {
    this.#limit = limit
  }

  get text(): string {
    return this.#text
  }

  add(text: string): void {
    this.#text += text
    if (this.#text.length > 2 * this.#limit) this.#cut(this.#limit)
  }

  /** Empties the buffer. */
  take(limit = this.#limit): { text: string; skipped: number } {
    this.#cut(limit)
    const taken = { text: this.#text, skipped: this.#skipped }
    this.#text = ''
    this.#skipped = 0
    return taken
  }

  #cut(limit: number): void {
    if (this.#text.length <= limit) return
    const kept = this.#text.slice(-limit).replace(/^[\udc00-\udfff]/, '')
    this.#skipped += this.#text.length - kept.length
    this.#text = kept
  }
}
