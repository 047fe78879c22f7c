import { spawn } from 'node-pty'
import type { Pty } from '#capabilities/sandbox/sandbox'
import type { Program } from '#capabilities/subprocess/subprocess'
import { TERMINAL_SIZE, type TerminalInfo } from '../info.ts'
import type { Terminal } from '../terminals.ts'

const BACKLOG_CHARS = 200_000
const FORCE_AFTER_MS = 3000
/** A flood is read at about 3 MB/s, which a window can draw and which leaves time for other agents. */
const BURST_CHARS = 64_000
const PAUSE_MS = 20

export class PtyTerminal implements Terminal {
  readonly info: TerminalInfo
  readonly exited: Promise<number | undefined>
  readonly #pty: Pty
  readonly #listeners = new Set<(text: string) => void>()
  #backlog = ''
  #burst = 0
  #open = true
  #hungUp = false

  constructor(info: TerminalInfo, { argv: [file, ...args], cwd, env, pty }: Program & { pty?: Pty }) {
    this.info = info
    // node-pty would pass an undefined value on as the word "undefined".
    const defined = Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined))
    this.#pty = pty ?? spawn(file!, args, { ...TERMINAL_SIZE, name: 'xterm-256color', cwd, env: defined })
    this.#pty.onData((text) => this.#receive(text))
    this.exited = new Promise((resolve) =>
      this.#pty.onExit(({ exitCode, signal }) => {
        this.#open = false
        resolve(this.#hungUp ? undefined : signal ? 128 + signal : exitCode)
      }),
    )
  }

  get backlog(): string {
    return this.#backlog
  }

  onOutput(listener: (text: string) => void): () => void {
    this.#listeners.add(listener)
    return () => this.#listeners.delete(listener)
  }

  write(text: string): void {
    if (this.#open) this.#pty.write(text)
  }

  resize(cols: number, rows: number): void {
    if (this.#open) this.#pty.resize(cols, rows)
  }

  async close(): Promise<void> {
    if (!this.#open) return
    this.#hungUp = true
    this.#pty.kill()
    // Windows has no signals, and there the first kill is already by force.
    const force = setTimeout(() => process.platform !== 'win32' && this.#pty.kill('SIGKILL'), FORCE_AFTER_MS)
    await this.exited
    clearTimeout(force)
  }

  #receive(text: string): void {
    this.#backlog =
      (this.#backlog.length > 2 * BACKLOG_CHARS ? this.#backlog.slice(-BACKLOG_CHARS) : this.#backlog) + text
    for (const listener of this.#listeners) listener(text)
    if ((this.#burst += text.length) < BURST_CHARS) return
    this.#burst = 0
    this.#pty.pause()
    setTimeout(() => this.#pty.resume(), PAUSE_MS)
  }
}
