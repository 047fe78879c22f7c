import * as z from 'zod/mini'
import { method } from '../define.ts'

const host = z.object({ host: z.string().check(z.maxLength(300)) })

export const remoteEndpoints = {
  /** The machines that have been opened from here. */
  'remote.hosts': method(z.object({})).returns<string[]>(),
  /** Checks the way there through ssh. The app then opens a window on it; elsewhere, the result is that window's address. */
  'remote.open': method(host).returns<{ url?: string }>(),
  'remote.forget': method(host).returns(),
}
