import type * as z from 'zod/mini'
import type { Context } from '#core/kernel/plugin'

/** `settings.yaml`. Every read sees the file as it is now. */
export interface Settings {
  file: string
  /**
   * Claims a top-level key, from a plugin that every profile has: an unclaimed key counts as a typo. The reader gives
   * the last good value while the file has a mistake, and throws `BAD_SETTINGS` if there never was one.
   */
  section<T>(ctx: Context, key: string, schema: z.ZodMiniType<T>): () => T | undefined
  /** Changes values, all or none, and keeps the rest of the file. `undefined` removes one. */
  set(...changes: [path: string[], value: unknown][]): void
  /** What is wrong with the file, if anything. */
  problem(): string | undefined
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    settings: Settings
  }
}
