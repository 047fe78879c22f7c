import path from 'node:path'
import * as z from 'zod/mini'
import type { Agent } from '#core/agent/agent'
import { isInside } from '#native-sandbox/paths'

export const optionalText = z.optional(z.string())

/** A denial explains `access_reason`, so the schemas need not. */
export const pathArguments = { path: z.string(), access_reason: optionalText }

export function shownPath({ cwd }: Agent, realPath: string): string {
  if (!isInside(cwd, realPath)) return realPath
  return realPath.slice(cwd.length).replaceAll(path.sep, '/').replace(/^\//, '') || '.'
}
