import type { Session } from '#core/session/session'
import { Tail } from './tail.ts'

const FLUSH_MS = 100
const CHUNK_CHARS = 64_000
const BURST_CHARS = 1_000_000
const CHARS_PER_SECOND = 500
/** What an event costs besides its text, so that a spinner cannot fill the log either. */
const EVENT_CHARS = 250
/** About a screen: the least that is worth logging of a flood. */
const SCREEN_CHARS = 2000

/** Logs a job's output. A job may print for days, so past a first burst only the newest part of a flood is kept. */
export class OutputLog {
  readonly #session: Session
  readonly #id: string
  readonly #pending = new Tail(CHUNK_CHARS)
  #allowance = BURST_CHARS
  #countedAt = Date.now()
  #timer?: NodeJS.Timeout

  constructor(session: Session, id: string) {
    this.#session = session
    this.#id = id
  }

  write(text: string): void {
    this.#pending.add(text)
    const debtMs = (-this.#allowance / CHARS_PER_SECOND) * 1000 - (Date.now() - this.#countedAt)
    this.#timer ??= setTimeout(
      () => this.flush(Math.min(CHUNK_CHARS, Math.max(SCREEN_CHARS, Math.floor(this.#allowance)))),
      Math.max(FLUSH_MS, debtMs),
    )
  }

  flush(limit = CHUNK_CHARS): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
    const { text, skipped } = this.#pending.take(limit)
    if (!text) return
    const earned = ((Date.now() - this.#countedAt) / 1000) * CHARS_PER_SECOND
    this.#allowance = Math.min(BURST_CHARS, this.#allowance + earned) - text.length - EVENT_CHARS
    this.#countedAt = Date.now()
    this.#session.append('job/output', { id: this.#id, text, skipped: skipped || undefined })
  }
}
