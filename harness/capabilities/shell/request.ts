import { existsSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import * as z from 'zod/mini'
import type { Sandbox } from '#capabilities/sandbox/sandbox'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import { realPath } from '#native-sandbox/paths'
import { denialOf, ruleFor, type Grant } from '#native-sandbox/policy'

export const accessRequest = z.strictObject({
  network: z.optional(z.boolean()),
  read: z.optional(z.string()).check(z.describe('One hidden file or folder')),
  write: z.optional(z.string()).check(z.describe('One file, folder or socket')),
  reason: z.string().check(z.minLength(1), z.describe('One sentence, for the person who decides')),
})

/** The grants that a request needs beyond what the agent may already do. The person sees exactly these. */
export function grantsFor(
  sandbox: Sandbox,
  agent: Agent,
  cwd: string,
  request: z.infer<typeof accessRequest>,
): Grant[] {
  const policy = sandbox.policy(agent)
  const grants: Grant[] = request.network && !policy.network ? [{ kind: 'network' }] : []
  for (const access of ['read', 'write'] as const) {
    const named = request[access]?.replace(/^~(?=$|[\\/])/, () => os.homedir())
    if (!named) continue
    let target = realPath(path.resolve(cwd, named))
    if (!denialOf(policy, target, access)) continue
    // A sandbox can open only what exists, so creating a file takes a grant of the folder that will hold it.
    const isClosed = (folder: string): boolean => ruleFor(policy.rules, folder).access !== 'write'
    while (
      access === 'write' &&
      !existsSync(target) &&
      target !== path.dirname(target) &&
      isClosed(path.dirname(target))
    ) {
      target = path.dirname(target)
    }
    const grant: Grant = { kind: 'path', path: target, access }
    const denial = denialOf(sandbox.policy(agent, [grant]), target, access)
    if (denial) throw new BridleError('DENIED', `${denial}, and no request can change that. Go on without it.`)
    grants.push(grant)
  }
  return grants
}
