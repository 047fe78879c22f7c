import { createHash, hash } from 'node:crypto'
import type { Stats } from 'node:fs'
import path from 'node:path'
import type { Span, Version } from '../events.ts'

export const MB = 2 ** 20
/** The clock that stamps files runs up to a tick behind. */
export const TICK_MS = 20

/** Git's name for these bytes, so that its index can name a file that has not been read. */
export const hashBytes = (bytes: Uint8Array): string =>
  createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex')
export const modeBits = (stats: Stats): string => (stats.isSymbolicLink() ? 'link' : (stats.mode & 0o777).toString(8))

export const modeOf = (version: Version): string => version.slice(0, version.indexOf(':'))
export const hashOf = (version: Version): string => version.slice(version.indexOf(':') + 1)

export const hashesIn = (spans: Span[]): string[] =>
  spans.flatMap(({ before, after }) => [before, after].flatMap((version) => (version ? hashOf(version) : [])))

export const storeFile = (root: string, folder: string): string =>
  path.join(root, `${hash('sha256', folder).slice(0, 16)}.db`)
