import path from 'node:path'
import type { Fiber } from '@deepseek-ai/cordis'
import { BridleError, describeError } from '../errors.ts'
import { validate } from '../validate.ts'
import type { Kernel } from './boot.ts'
import type { Context, Plugin } from './plugin.ts'
import { rowError, type Row } from './rows.ts'

export interface LoadedRow {
  row: Row
  plugin: Plugin
  config: unknown
}

interface TreeSource {
  preset?: string
  /** The rows that it should have now. Nothing, for a tree that is to stay as it is. */
  compose?(): Row[] | undefined
  /** The modules that these patches name were trusted as they were at the start, and are not read again. */
  pinned?: string[]
}

const LIMIT_S = 10

export const isBuiltIn = (row: Row): boolean => !path.isAbsolute(row.plugin)

const failure = (row: Row, cause: unknown): Error =>
  rowError(row.layers.at(-1), row.id, describeError(cause).message, cause)

/** A person's plugin that hangs must not take the boot, or every later reload, with it. */
export async function inTime<T>(work: T | Promise<T>, verb: string): Promise<T> {
  const { promise, reject } = Promise.withResolvers<never>()
  const timer = setTimeout(() => reject(new Error(`it did not ${verb} within ${LIMIT_S} seconds`)), LIMIT_S * 1000)
  return Promise.race([work, promise]).finally(() => clearTimeout(timer))
}

/** Finds a row's plugin and checks its config, without starting anything. */
export async function loadRow(row: Row, kernel: Kernel): Promise<LoadedRow> {
  try {
    const plugin = isBuiltIn(row) ? kernel.catalog[row.plugin] : await kernel.importPlugin(row.plugin)
    if (!plugin?.apply) throw new Error(`"${row.plugin}" is neither a built-in plugin nor a path that starts with ./`)
    if (!plugin.config && row.config != null) throw new Error(`"${row.plugin}" takes no config`)
    return { row, plugin, config: plugin.config && validate(plugin.config, row.config ?? {}, 'BAD_CONFIG', 'config') }
  } catch (cause) {
    throw failure(row, cause)
  }
}

export function loadRows(rows: Row[], kernel: Kernel): Promise<LoadedRow[]> {
  return Promise.all(rows.filter((row) => !row.disabled).map((row) => loadRow(row, kernel)))
}

/** Rows that run under one context, and end with it. */
export class RowTree {
  readonly ctx: Context
  readonly source: TreeSource
  readonly running = new Map<string, LoadedRow & { fiber: Fiber }>()
  /** Stops every row, last first: a store must not close under the sessions that it holds. */
  readonly dispose: () => Promise<void>
  /** Whether its first rows came up. Nothing may be swapped until they have. */
  isUp: Promise<boolean> = Promise.resolve(false)
  readonly #kernel: Kernel

  constructor(parent: Context, kernel: Kernel, source: TreeSource = {}) {
    // Cordis stops siblings all at once, so the rows get a parent that goes only after they have.
    const owner = parent.plugin({ name: 'rows', apply: () => {} }).ctx
    this.ctx = owner
    this.source = source
    this.#kernel = kernel
    kernel.trees.add(this)
    this.dispose = parent.effect(() => [
      owner.fiber.dispose,
      async () => {
        kernel.trees.delete(this)
        for (const id of [...this.running.keys()].reverse()) await this.#stop(id)
      },
    ])
  }

  /** Starts the rows, and throws unless every one of them came up. */
  mount(rows: Row[]): Promise<void> {
    const mounted = Promise.all([loadRows(rows, this.#kernel), this.ctx.fiber.await()]).then(([loaded]) => {
      for (const each of loaded) this.#start(each)
      return this.#verify()
    })
    this.isUp = mounted.then(
      () => true,
      () => false,
    )
    return mounted
  }

  /** Adds, replaces or removes one row. If that leaves any row down, it puts the old one back and throws. */
  async swap(id: string, next: LoadedRow | undefined): Promise<void> {
    const previous = this.running.get(id)
    const put = async (loaded: LoadedRow | undefined): Promise<void> => {
      await this.#stop(id)
      if (loaded) this.#start(loaded)
      else this.running.delete(id)
      await this.#verify()
    }
    try {
      await put(next)
    } catch (error) {
      await put(previous)
      throw error
    }
  }

  #start({ row, plugin, config }: LoadedRow): void {
    const { fiber } = this.ctx.plugin({
      name: row.id,
      inject: plugin.inject,
      apply: (own: Context) =>
        isBuiltIn(row) ? plugin.apply(own, config) : inTime(plugin.apply(own, config), 'start').then(() => {}),
    }).ctx
    this.running.set(row.id, { row, plugin, config, fiber })
  }

  async #stop(id: string): Promise<void> {
    const { row, fiber } = this.running.get(id) ?? {}
    if (!row || isBuiltIn(row)) await fiber?.dispose()
    else await inTime(fiber?.dispose(), 'stop').catch((cause: unknown) => console.error(failure(row, cause).message))
  }

  async #verify(): Promise<void> {
    const rows = [...this.running.values()]
    // A service that comes up starts the plugins that were waiting for it.
    while (rows.some(({ fiber }) => fiber.inertia !== undefined))
      await Promise.all(rows.flatMap(({ fiber }) => fiber.inertia ?? []))
    for (const { row, fiber } of rows) {
      await fiber.await().catch((cause: unknown) => {
        // A full disk or a damaged file is no fault of the configuration.
        throw isBuiltIn(row) && cause instanceof BridleError && cause.code !== 'BAD_CONFIG'
          ? cause
          : failure(row, cause)
      })
    }
    // Cordis leaves a plugin waiting for ever when a service is missing.
    for (const { row, plugin } of rows) {
      const missing = plugin.inject?.filter((service) => this.ctx.get(service) === undefined) ?? []
      if (missing.length > 0) throw failure(row, `needs ${missing.join(', ')}, which no active row provides`)
    }
  }
}
