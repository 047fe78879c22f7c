import * as z from 'zod/mini'
import { feed, method } from '../define.ts'
import type { PluginStatus, TreeInfo } from '../plugins.ts'

export const pluginEndpoints = {
  /** At once, and after each reload. */
  'plugins.watch': feed(z.object({})).returns<PluginStatus>(),
  'plugins.trees': method(z.object({})).returns<TreeInfo[]>(),
  /** Writes the home patch and applies it. A `config` of null goes back to the default. */
  'plugins.change': method(
    z.object({ id: z.string(), disabled: z.optional(z.boolean()), config: z.optional(z.unknown()) }),
  ).returns(),
}
