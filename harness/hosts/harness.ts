import { existsSync } from 'node:fs'
import path from 'node:path'
import { boot, type Harness, type Kernel } from '#core/kernel/boot'
import type { Context, Plugin } from '#core/kernel/plugin'
import { onDisk } from '#core/own-files'
import { bridleHome } from './home.ts'
import { packageRoot } from './package-root.ts'

/** Every `NAME.plugin.ts` is built in, under NAME. They load at once, so a plugin imports heavy libraries on use. */
const modules = import.meta.glob<Plugin>('../**/*.plugin.ts', { eager: true, import: 'default' })
const catalog = Object.fromEntries(
  Object.entries(modules).map(([file, plugin]) => [path.basename(file, '.plugin.ts'), plugin]),
)

export interface HarnessOptions {
  profile: string
  patches?: string[]
  env?: Kernel['env']
}

export function kernelFor({ profile, patches = [], env = process.env }: HarnessOptions): Kernel {
  const pluginPaths = new Set<string>()
  const resources = onDisk(path.join(packageRoot, 'resources'))
  const shipped = (name: string): string => path.join(resources, 'patches', `${name}.yml`)
  return {
    profile,
    patches: patches.map((file) =>
      /^\w+$/.test(file) && existsSync(shipped(file)) ? shipped(file) : path.resolve(file),
    ),
    env,
    catalog,
    importPlugin: async (location) =>
      (await import('#capabilities/plugins/loader')).importPlugin(location, pluginPaths),
    pluginPaths,
    trees: new Set(),
    home: bridleHome(env),
    resources,
  }
}

export function startHarness(options: HarnessOptions, prepare?: (ctx: Context) => void): Promise<Harness> {
  return boot(kernelFor(options), prepare)
}
