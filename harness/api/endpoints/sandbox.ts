import * as z from 'zod/mini'
import type { SandboxStatus } from '#native-sandbox/enforcement'
import { method } from '../define.ts'

export const sandboxEndpoints = {
  /** Probes the machine, and does so again at each call while the strongest backend is missing. */
  'sandbox.status': method(z.object({})).returns<SandboxStatus>(),
}
