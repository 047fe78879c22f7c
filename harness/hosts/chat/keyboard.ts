import { once } from 'node:events'
import { createInterface, type Key } from 'node:readline'
import { styleText } from 'node:util'

const PROMPT = styleText('cyan', '› ')
const [MARK_PASTES, UNMARK_PASTES] = ['\x1b[?2004h', '\x1b[?2004l']
/** A key that lands this soon after a question appeared was meant for something else. */
const REACTION_MS = 300

/** Lines from a person at a terminal. */
export class Keyboard {
  readonly #editor = createInterface({ input: process.stdin, output: process.stdout, prompt: '' })
  readonly closed: Promise<unknown> = once(this.#editor, 'close').finally(() => process.stdout.write(UNMARK_PASTES))
  #isOpen = true
  /** Earlier lines of a paste, or lines that ended in a backslash. */
  #lines: string[] = []
  #question?: { shownAt: number; answer(text: string): void }

  constructor(onMessage: (text: string) => void, onInterrupt: () => void) {
    let isPasting = false
    process.stdout.write(MARK_PASTES)
    process.stdin.on('keypress', (_, { name }: Key) => {
      if (name === 'paste-start' || name === 'paste-end') isPasting = name === 'paste-start'
    })
    this.#editor.on('SIGINT', onInterrupt).on('close', () => (this.#isOpen = false))
    this.#editor.on('line', (line) => {
      if (isPasting) return void this.#lines.push(line)
      if (line.endsWith('\\')) return void this.#lines.push(line.slice(0, -1))
      const text = [...this.#lines.splice(0), line].join('\n')
      if (!this.#question) onMessage(text)
      else if (Date.now() - this.#question.shownAt < REACTION_MS) this.#editor.prompt()
      else this.#question.answer(text.trim())
    })
  }

  prompt(text = PROMPT): void {
    if (!this.#isOpen) return
    this.#editor.setPrompt(text)
    this.#editor.prompt(true)
  }

  /** Takes away what has been typed and not sent, and returns it. */
  clear(): string {
    const typed = [...this.#lines.splice(0), this.#editor.line].join('\n')
    if (this.#isOpen && this.#editor.line) {
      this.#editor.write(null, { ctrl: true, name: 'e' })
      this.#editor.write(null, { ctrl: true, name: 'u' })
    }
    return typed
  }

  /** Resolves with nothing once `signal` aborts. What was typed before the question never answers it. */
  ask(text: string, signal: AbortSignal, onEnd: () => void): Promise<string> {
    const [draft, { promise, resolve }] = [this.clear(), Promise.withResolvers<string>()]
    const answer = (given: string): void => {
      signal.removeEventListener('abort', withdraw)
      this.#question = undefined
      this.#editor.setPrompt('')
      onEnd()
      if (this.#isOpen && draft) {
        this.#lines = draft.split('\n')
        this.#editor.write(this.#lines.pop()!)
      }
      resolve(given)
    }
    const withdraw = (): void => {
      this.clear()
      process.stdout.write('\n')
      answer('')
    }
    signal.addEventListener('abort', withdraw)
    this.#question = { shownAt: Date.now(), answer }
    this.prompt(styleText('yellow', text))
    return promise
  }

  close(): void {
    this.#editor.close()
  }
}
