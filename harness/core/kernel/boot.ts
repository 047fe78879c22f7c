import { mkdirSync } from 'node:fs'
import { Context } from '@deepseek-ai/cordis'
import { BridleError, describeError } from '../errors.ts'
import { loadRows, RowTree } from './mount.ts'
import type { Catalog, Plugin } from './plugin.ts'
import { composeTree, readPatches, type ConfigSources, type Row } from './rows.ts'

/** What the host tells every plugin about this process. */
export interface Kernel extends ConfigSources {
  home: string
  profile: string
  catalog: Catalog
  /** The plugin in a file or a folder: the same object for as long as its code is the same. */
  importPlugin(location: string): Promise<Plugin>
  /** The files and folders that plugins were loaded from. Whoever can write to them can run anything. */
  pluginPaths: Set<string>
  /** The profile's tree, then the others that are running. */
  trees: Set<RowTree>
  /** Read this and not `process.env`, so that several harnesses can share a process. */
  env: Record<string, string | undefined>
}

export interface Harness {
  ctx: Context
  /** Resolves once all work has stopped and the log is stored. */
  dispose(): Promise<void>
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    kernel: Kernel
  }
  interface Events {
    /** The last moment at which every service is still up. */
    'kernel/stopping'(): void | Promise<void>
  }
}

/** `prepare` runs before any row, for services that only the host can give. */
export async function boot(kernel: Kernel, prepare?: (ctx: Context) => void): Promise<Harness> {
  try {
    mkdirSync(kernel.home, { recursive: true, mode: 0o700 })
  } catch (cause) {
    const problem = `Cannot make Bridle's home (${describeError(cause).message}). Set BRIDLE_HOME to a writable folder.`
    throw new BridleError('STORAGE_READ_ONLY', problem, { cause })
  }
  const ctx = new Context()
  ctx.provide('kernel', kernel)
  prepare?.(ctx)
  let disposal: Promise<void> | undefined
  const dispose = (): Promise<void> => (disposal ??= ctx.parallel('kernel/stopping').finally(() => ctx.fiber.dispose()))
  try {
    // Presets start on first use, but a bad patch to one should stop the boot like any other.
    for (const preset of new Set(readPatches(kernel).flatMap((change) => change.preset ?? []))) {
      await loadRows(composeTree(kernel, 'preset', preset).rows, kernel)
    }
    const compose = (): Row[] => composeTree(kernel, 'profile', kernel.profile).rows
    await new RowTree(ctx, kernel, { compose }).mount(compose())
  } catch (error) {
    await dispose()
    throw error
  }
  // Cordis catches what a plugin throws while it stops, and tells only its logger.
  ctx.logger.exporter({ export: ({ name, args }) => console.error(`${name}:`, ...(args as unknown[])) })
  return { ctx, dispose }
}
