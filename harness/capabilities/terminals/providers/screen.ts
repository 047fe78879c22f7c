import xterm, { type IMarker } from '@xterm/headless'
import { TERMINAL_SIZE } from '../info.ts'

const SCROLLBACK_LINES = 400

/** What a person would see in a terminal, as text for a model. */
export class Screen {
  readonly #xterm = new xterm.Terminal({ ...TERMINAL_SIZE, scrollback: SCROLLBACK_LINES, allowProposedApi: true })
  /** The top of the screen at the last read, and the rows from there on. */
  #top?: IMarker
  #seen: string[] = []

  /** `answer` gets the replies to a program's questions, such as where the cursor is. */
  constructor(answer: (text: string) => void, exited?: Promise<unknown>) {
    const listener = this.#xterm.onData(answer)
    // xterm keeps its newest instance for ever, and with it whatever listens.
    void exited?.then(() => listener.dispose())
  }

  write(text: string): void {
    this.#xterm.write(text)
  }

  /** All of a full-screen program's screen; otherwise from the first row that has changed since the last read. */
  async read(): Promise<string> {
    await new Promise<void>((drawn) => this.#xterm.write('', drawn))
    const buffer = this.#xterm.buffer.active
    const rowsFrom = (first: number): string[] =>
      Array.from({ length: buffer.length - first }, (_, row) => buffer.getLine(first + row)!.translateToString(true))
    const join = (first: number): string =>
      rowsFrom(first)
        .map((text, row) => (buffer.getLine(first + row + 1)?.isWrapped ? text : `${text}\n`))
        .join('')
        .trimEnd()
    if (buffer.type === 'alternate') return join(0)

    const top = Math.max(0, this.#top?.line ?? 0)
    const changed = rowsFrom(top).findIndex((text, row) => text !== this.#seen[row])
    const scrolledAway = buffer.baseY === SCROLLBACK_LINES && top + changed === 0
    this.#top?.dispose()
    this.#top = this.#xterm.registerMarker(-buffer.cursorY)
    this.#seen = rowsFrom(buffer.baseY)
    return changed < 0 ? '' : (scrolledAway ? '[Earlier lines have scrolled away.]\n' : '') + join(top + changed)
  }
}
