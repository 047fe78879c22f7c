import type { Context } from '@deepseek-ai/cordis'
import type * as z from 'zod/mini'

export type { Context }

export interface Plugin<Config = unknown> {
  /** The services that must be up first. Only these can be read from `ctx`. */
  inject?: (keyof Context & string)[]
  /** Checks the row's `config`. A plugin without one takes none. */
  config?: z.ZodMiniType<Config>
  /** A module that adds to the window, as a path from the plugin's file. */
  ui?: string
  apply(ctx: Context, config: Config): void | Promise<void>
}

/** The built-in plugins, by the name that rows use. */
export type Catalog = Record<string, Plugin>

export function definePlugin<Config = undefined>(plugin: Plugin<Config>): Plugin<Config> {
  return plugin
}
