import { stripVTControlCharacters } from 'node:util'
import type { Session } from '#core/session/session'
import type { JobWait } from '../jobs.ts'
import { OutputFile } from './output-file.ts'
import { OutputLog } from './output-log.ts'
import { Tail } from './tail.ts'

const UNREAD_CHARS = 20_000
/** What a notice carries of the output. */
export const NOTICE_CHARS = 4000

/** What the log does not hold of a job: the means to stop it, and what its owner has yet to read. */
export class RunningJob {
  readonly controller = new AbortController()
  readonly #ended = Promise.withResolvers<void>()
  readonly #log: OutputLog
  readonly #file: OutputFile
  readonly #unread = new Tail(UNREAD_CHARS)
  readonly #waits = new Set<(output: string) => void>()
  #over = false
  /** Set when the owner will learn of the end without a notice. */
  expected = false

  constructor(session: Session, id: string, outputFolder: () => string) {
    this.#log = new OutputLog(session, id)
    this.#file = new OutputFile(outputFolder, NOTICE_CHARS)
  }

  get ended(): Promise<void> {
    return this.#ended.promise
  }

  get watched(): boolean {
    return this.#waits.size > 0
  }

  write(text: string): void {
    if (this.#over) return
    this.#log.write(text)
    this.#file.write(text)
    // With some of what came before, since the awaited text may arrive in two pieces.
    for (const check of this.#waits) check(this.#unread.text.slice(-1000) + text)
    this.#unread.add(text)
  }

  /** Runs `record` after the last of the output is logged and before anyone who waits goes on. */
  async end(record: () => void): Promise<void> {
    await this.#file.close()
    this.#over = true
    try {
      this.#log.flush()
      record()
    } finally {
      this.#ended.resolve()
      for (const check of this.#waits) check('')
    }
  }

  async wait({ signal, ms, until }: JobWait): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>()
    const check = (text: string): void => {
      if (this.#over || signal.aborted || (until && stripVTControlCharacters(text).includes(until))) resolve()
    }
    const timer = setTimeout(resolve, ms)
    const leave = (): void => resolve()
    signal.addEventListener('abort', leave)
    this.#waits.add(check)
    check(this.#unread.text)
    await promise
    this.#waits.delete(check)
    signal.removeEventListener('abort', leave)
    clearTimeout(timer)
  }

  takeUnread(limit?: number): string {
    const { text, skipped } = this.#unread.take(limit)
    const note = skipped ? `[${`${skipped} characters skipped. ${this.#file.locator}`.trim()}]\n` : ''
    return note + stripVTControlCharacters(text).replaceAll('\r\n', '\n')
  }
}
