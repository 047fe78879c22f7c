import { BridleError } from '#core/errors'

export const UPLOAD_PIECE_BYTES = 2 ** 20

/** For one import, with its subagents. Bytes are counted after decompression. */
export const LIMITS = {
  bytes: 2e9,
  'bytes in a line': 64e6,
  lines: 2e6,
  'levels of JSON': 100,
  sessions: 5000,
  'files in an archive': 5000,
  'calls at once': 5000,
  'levels of subagents': 16,
  'bytes of attachments waiting for their message': 256e6,
  /** Summed over the edits, since each costs that much whenever the session is opened. */
  'messages passed over by edits to its history': 1e9,
}

export function assertWithin(limit: keyof typeof LIMITS, amount: number): void {
  if (amount <= LIMITS[limit]) return
  const most = LIMITS[limit].toLocaleString('en')
  throw new BridleError('TOO_LARGE', `This log is over the limit of ${most} ${limit}. Nothing was imported.`)
}
