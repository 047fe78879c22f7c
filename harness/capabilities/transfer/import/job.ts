import * as z from 'zod/mini'
import { describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import type { SessionStore } from '#core/session/store'
import type { Program } from '../events.ts'
import { assertWithin } from '../limits.ts'
import type { ImportRequest } from '../transfer.ts'
import { Cargo } from './cargo.ts'
import { chooseFolder } from './folder.ts'
import { LogBuilder } from './log-builder.ts'
import type { LogFile } from './log-file.ts'
import { linesOf, type Row, type Tally } from './rows.ts'

/** How to read one program's logs. */
export interface Format {
  /** Whether this row could be in no other program's log. */
  recognises(row: Row): boolean
  read(file: LogFile, job: ImportJob): Promise<unknown>
}

const SHOWN_LINES = 5

const isDamage = (error: unknown): boolean =>
  error instanceof z.core.$ZodError || /^(DAMAGED|BAD_REPLACE)$/.test(describeError(error).code)

/** One import: the sessions that it has made, and what it had to leave out. */
export class ImportJob {
  /** The first is the one that was asked for, and the others descend from it. */
  readonly logs: LogBuilder[] = []
  readonly notes: string[] = []
  readonly cargo: Cargo
  readonly signal?: AbortSignal
  readonly #request: ImportRequest
  readonly #store: SessionStore
  readonly #preset: string
  readonly #tally: Tally
  readonly #depths = new Map<LogBuilder | undefined, number>()
  readonly #visited = new Set<string>()
  #movedFrom?: string

  constructor({ agents, attachments, store }: Context, request: ImportRequest) {
    this.cargo = new Cargo(attachments)
    this.signal = request.signal
    this.#request = request
    this.#store = store
    this.#preset = agents.defaultPreset
    this.#tally = { bytes: 0, lines: 0, signal: request.signal }
  }

  /** Starts a session, with a new id and the default preset. A child works where its parent does. */
  open(recorded: { cwd?: string; createdAt?: number }, parent?: LogBuilder): LogBuilder {
    const depth = (this.#depths.get(parent) ?? -1) + 1
    assertWithin('sessions', this.logs.length + 1)
    assertWithin('levels of subagents', depth)
    const cwd = parent?.summary.cwd ?? chooseFolder(recorded.cwd, this.#request, this.#store)
    if (!parent && recorded.cwd !== cwd) this.#movedFrom = recorded.cwd?.slice(0, 500).toWellFormed()
    const now = Date.now()
    const createdAt = Math.round(Math.min(Math.max(recorded.createdAt ?? 0, 0), now))
    const header = {
      id: crypto.randomUUID(),
      cwd,
      preset: this.#preset,
      createdAt: createdAt || now,
      parentId: parent?.id,
    }
    const log = new LogBuilder(header, this.#store, this.cargo)
    this.logs.push(log)
    this.#depths.set(log, depth)
    return log
  }

  /** False if this subagent has been met before, as in logs that name each other. */
  isNew(id: string): boolean {
    return this.#visited.size < this.#visited.add(id).size
  }

  /** Gives each row to `read`. A damaged line costs only itself. */
  async each(file: LogFile, read: (row: Row) => unknown): Promise<void> {
    const lost: number[] = []
    for await (const lines of linesOf(file, this.#tally)) {
      for (const { number, row } of lines) {
        try {
          if (row) await read(row)
          else lost.push(number)
        } catch (error) {
          if (!isDamage(error)) throw error
          lost.push(number)
        }
      }
      for (const log of this.logs) log.commit()
    }
    const shown = lost.slice(0, SHOWN_LINES).join(', ')
    const more = lost.length > SHOWN_LINES ? ` and ${lost.length - SHOWN_LINES} more` : ''
    if (lost.length === 1) this.notes.push(`Line ${shown} of ${file.name} is damaged, and was left out.`)
    if (lost.length > 1) this.notes.push(`Lines ${shown}${more} of ${file.name} are damaged, and were left out.`)
  }

  finish(program: Program): void {
    for (const log of this.logs.toReversed()) log.finish({ program, folder: this.#movedFrom })
    if (this.#movedFrom && !this.#request.cwd)
      this.notes.push(`${this.#movedFrom} is not a project here, so the session works in ${this.logs[0]!.summary.cwd}.`)
  }
}
