import type { Readable, Writable } from 'node:stream'

export type Environment = Record<string, string | undefined>

export interface Program {
  argv: readonly string[]
  cwd: string
  env: Environment
}

export interface SpawnSpec extends Program {
  /** Without this, standard input is closed. */
  stdin?: boolean
  /** Sends standard error to `stdout` too. */
  mergeOutput?: boolean
}

/** A program and all that it starts. The whole tree ends when Bridle does, however that happens. */
export interface OwnedProcess {
  stdin: Writable | null
  /** Both streams end when the program exits, even if a child still holds them. Read or resume both at once. */
  stdout: Readable
  stderr: Readable
  /** The program's exit code, or 128 plus the signal that ended it. */
  exited: Promise<number>
  /** Settles when its last descendant has gone too. */
  ended: Promise<void>
  /** Ends the whole tree, politely for half a second and then by force. */
  kill(): Promise<void>
}

export const KILLED = 128 + 9
