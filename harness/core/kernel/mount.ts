import path from 'node:path'
import { pathToFileURL } from 'node:url'
import { describeError } from '../errors.ts'
import { validate } from '../validate.ts'
import type { Catalog, Context, Plugin } from './plugin.ts'
import { rowError, type Row } from './rows.ts'

interface LoadedRow {
  row: Row
  plugin: Plugin
  config: unknown
}

async function loadRow(row: Row, catalog: Catalog): Promise<LoadedRow> {
  try {
    const plugin = path.isAbsolute(row.plugin)
      ? ((await import(/* @vite-ignore */ pathToFileURL(row.plugin).href)) as { default?: Plugin }).default
      : catalog[row.plugin]
    if (typeof plugin?.apply !== 'function') {
      throw new Error(
        `"${row.plugin}" is neither a built-in plugin nor the path of a module that exports one as default`,
      )
    }
    if (!plugin.config && row.config != null) throw new Error(`"${row.plugin}" takes no config`)
    return { row, plugin, config: plugin.config && validate(plugin.config, row.config ?? {}, 'BAD_CONFIG', 'config') }
  } catch (cause) {
    throw rowError(row.layers.at(-1), row.id, describeError(cause).message, cause)
  }
}

/** Finds each enabled row's plugin and checks its config, without starting anything. */
export function loadRows(rows: Row[], catalog: Catalog): Promise<LoadedRow[]> {
  return Promise.all(rows.filter((row) => !row.disabled).map((row) => loadRow(row, catalog)))
}

/** Starts the rows under `ctx`, and throws unless every one of them came up. */
export async function mountRows(ctx: Context, rows: Row[], catalog: Catalog): Promise<void> {
  const mounted = (await loadRows(rows, catalog)).map(({ row, plugin, config }) => {
    const started = ctx.plugin({
      name: row.id,
      inject: plugin.inject,
      apply: (own: Context) => plugin.apply(own, config),
    })
    return { row, plugin, fiber: started.ctx.fiber }
  })
  // Cordis would stop siblings all at once, and a store could close under the sessions that it holds.
  ctx.effect(() => mounted.map(({ fiber }) => fiber.dispose))
  // A service that comes up starts the plugins that were waiting for it.
  while (mounted.some(({ fiber }) => fiber.inertia !== undefined))
    await Promise.all(mounted.flatMap(({ fiber }) => fiber.inertia ?? []))
  for (const { row, fiber } of mounted) {
    await fiber.await().catch((cause: unknown) => {
      throw rowError(row.layers.at(-1), row.id, describeError(cause).message, cause)
    })
  }
  // Cordis leaves a plugin waiting for ever when a service is missing.
  for (const { row, plugin } of mounted) {
    const missing = plugin.inject?.filter((service) => ctx.get(service) === undefined) ?? []
    if (missing.length > 0)
      throw rowError(row.layers.at(-1), row.id, `needs ${missing.join(', ')}, which no active row provides`)
  }
}
