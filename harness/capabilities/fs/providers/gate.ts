import type { Sandbox } from '#capabilities/sandbox/sandbox'
import { BridleError } from '#core/errors'
import type { Grant, SandboxPolicy } from '#native-sandbox/policy'
import type { Access, Actor, FileSystem } from '../fs.ts'

interface Gate extends Pick<FileSystem, 'locate' | 'request'> {
  policyOf(actor: Actor): SandboxPolicy
  /** What the person allowed this call. */
  grantsOf(actor: Actor): Grant[] | undefined
}

/** The policy's side of a file provider: which paths a call may have, and what to ask the person for. */
export function gate(
  sandbox: Sandbox,
  realPathOf: (policy: SandboxPolicy, given: string) => string,
  refusal: (policy: SandboxPolicy, file: string, access: Access) => string | undefined,
): Gate {
  const requested = new WeakMap<Actor, Grant[]>()
  const policyOf = (actor: Actor, grants = requested.get(actor)): SandboxPolicy => sandbox.policy(actor.agent, grants)

  function resolve(policy: SandboxPolicy, given: string): string {
    if (given.includes('\0')) throw new BridleError('INVALID_ARGS', 'A path cannot hold a NUL character.')
    return realPathOf(policy, given)
  }

  function helpfulGrants(actor: Actor, file: string, access: Access): Grant[] | undefined {
    const grants: Grant[] = [{ kind: 'path', path: file, access }]
    return refusal(policyOf(actor, grants), file, access) ? undefined : grants
  }

  return {
    policyOf,
    grantsOf: (actor) => requested.get(actor),
    locate(actor, given, access) {
      const policy = policyOf(actor)
      const file = resolve(policy, given)
      const refused = refusal(policy, file, access)
      if (!refused) return file
      const advice = helpfulGrants(actor, file, access)
        ? 'If the task needs it, repeat the call with access_reason, and the person will be asked for this one path.'
        : 'This cannot be allowed.'
      const scratch = access === 'write' && /^(\/private)?\/tmp\//.test(file) ? ' Scratch files go in $TMPDIR/.' : ''
      throw new BridleError('SANDBOX_DENIED', `${refused}. ${advice}${scratch}`)
    },
    request(call, given, access, reason) {
      const file = resolve(policyOf(call), given)
      const grants = refusal(policyOf(call), file, access) && helpfulGrants(call, file, access)
      if (!grants) return undefined
      // The call runs only if the person agrees.
      requested.set(call, grants)
      return { kind: 'path', path: file, access, reason }
    },
  }
}
