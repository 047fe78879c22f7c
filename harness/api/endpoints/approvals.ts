import * as z from 'zod/mini'
import {
  PERMISSION_PRESET_NAMES,
  type KeptRule,
  type PendingRequest,
  type PermissionPair,
  type TrustStatus,
} from '../approvals.ts'
import { feed, method } from '../define.ts'
import { sessionId } from './sessions.ts'

const id = z.object({ id: z.string() })
const project = z.object({ project: z.string() })

export const approvalEndpoints = {
  /** All that agents are waiting for the person to answer, whole, at once and on each change. */
  'requests.watch': feed(z.object({})).returns<PendingRequest[]>(),
  'requests.answer': method(z.extend(id, { answer: z.unknown() })).returns(),
  /** What a new session starts with. */
  'permissions.defaults': method(z.object({})).returns<PermissionPair>(),
  'permissions.set': method(z.object({ id: sessionId, preset: z.enum(PERMISSION_PRESET_NAMES) })).returns(),
  'rules.list': method(z.object({})).returns<KeptRule[]>(),
  'rules.revoke': method(id).returns(),
  'trust.status': method(project).returns<TrustStatus>(),
  /** The trusted projects, and those of `projects` that have anything to trust. */
  'trust.list': method(z.object({ projects: z._default(z.array(z.string()), []) })).returns<TrustStatus[]>(),
  /** `digest` is that of the status which the person saw. */
  'trust.grant': method(z.extend(project, { digest: z.string() })).returns(),
  'trust.revoke': method(project).returns(),
}
