import * as z from 'zod/mini'
import { UPLOAD_PIECE_BYTES } from '#capabilities/transfer/limits'
import { EXPORT_FORMATS, type ImportResult } from '#capabilities/transfer/results'
import { method } from '../define.ts'
import { sessionId } from './sessions.ts'

const handle = z.string().check(z.maxLength(100))

/** Files move in pieces, at the client's pace. A handle that is not used for ten minutes is dropped. */
export const transferEndpoints = {
  /** Starts an export. Read it with `transfer.read`. */
  'transfer.export': method(z.object({ id: sessionId, format: z.enum(EXPORT_FORMATS) })).returns<{
    handle: string
    fileName: string
  }>(),
  'transfer.read': method(z.object({ handle })).returns<{ text: string; done: boolean }>(),
  /** Adds a piece to an upload, or with no `handle` starts one. Returns the handle. */
  'transfer.upload': method(
    z.object({ handle: z.optional(handle), base64: z.string().check(z.maxLength(2 * UPLOAD_PIECE_BYTES)) }),
  ).returns<string>(),
  /** The session goes to `cwd`; or else to the folder that the log names, if that is a project; or else to `fallback`. */
  'transfer.import': method(
    z.object({
      source: z.union([
        z.object({ path: z.string() }),
        z.object({ handle, name: z.string().check(z.maxLength(1000)) }),
      ]),
      cwd: z.optional(z.string()),
      fallback: z.optional(z.string()),
    }),
  ).returns<ImportResult>(),
}
