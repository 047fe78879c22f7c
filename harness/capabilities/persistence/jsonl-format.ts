import { BridleError } from '#core/errors'
import type { SessionHeader } from '#core/session/events'

const VERSION = 1

/** The first line of a session in JSON Lines, in the store and in an export alike. */
export const headerRow = (header: SessionHeader): object => ({
  type: 'session',
  format: 'bridle',
  version: VERSION,
  ...header,
})

export function assertKnownVersion(version: number, file: string): void {
  if (version <= VERSION) return
  throw new BridleError(
    'NEWER_FORMAT',
    `${file} has format ${version}, which is newer than this Bridle. Update Bridle.`,
  )
}

/** The hashes in the JSON text of events. Inside a string the quotes would be escaped, so it finds only real fields. */
export const attachmentsIn = (json: string): string[] =>
  Array.from(json.matchAll(/"attachment":"([\da-f]{64})"/g), ([, hash]) => hash!)
