import { mkdirSync } from 'node:fs'
import { Context } from '@deepseek-ai/cordis'
import { loadRows, mountRows } from './mount.ts'
import type { Catalog } from './plugin.ts'
import { composeTree, readPatches, type ConfigSources } from './rows.ts'

/** What the host tells every plugin about this process. */
export interface Kernel extends ConfigSources {
  home: string
  profile: string
  catalog: Catalog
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
  mkdirSync(kernel.home, { recursive: true, mode: 0o700 })
  const ctx = new Context()
  ctx.provide('kernel', kernel)
  prepare?.(ctx)
  let disposal: Promise<void> | undefined
  const dispose = (): Promise<void> => (disposal ??= ctx.parallel('kernel/stopping').finally(() => ctx.fiber.dispose()))
  try {
    // Presets start on first use, but a bad patch to one should stop the boot like any other.
    for (const preset of new Set(readPatches(kernel).flatMap((change) => change.preset ?? []))) {
      await loadRows(composeTree(kernel, 'preset', preset).rows, kernel.catalog)
    }
    await mountRows(ctx, composeTree(kernel, 'profile', kernel.profile).rows, kernel.catalog)
  } catch (error) {
    await dispose()
    throw error
  }
  // Cordis catches what a plugin throws while it stops, and tells only its logger.
  ctx.logger.exporter({ export: ({ name, args }) => console.error(`${name}:`, ...(args as unknown[])) })
  return { ctx, dispose }
}
