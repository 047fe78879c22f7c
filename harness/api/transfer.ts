/** What clients need to export and import sessions. */
export { PROGRAMS } from '#capabilities/transfer/events'
export { assertWithin, UPLOAD_PIECE_BYTES } from '#capabilities/transfer/limits'
export type { ExportFormat } from '#capabilities/transfer/results'
