import * as z from 'zod/mini'
import type { SandboxStatus } from '#native-sandbox/enforcement'
import { SANDBOX_MODES, type SandboxMode } from '#native-sandbox/grants'
import { method } from '../define.ts'

export const sandboxEndpoints = {
  /** Probes the machine, and does so again at each call while the strongest backend is missing. */
  'sandbox.status': method(z.object({})).returns<SandboxStatus>(),
  /** The mode in which a new session starts. */
  'sandbox.defaultMode': method(z.object({})).returns<SandboxMode>(),
  'sandbox.setMode': method(z.object({ id: z.string(), mode: z.enum(SANDBOX_MODES) })).returns(),
}
