import { denialOf, SANDBOX_MODES, type SandboxPolicy } from '#native-sandbox/policy'

/** A process keeps the policy that it started with. Whether that lets it do something that its agent no longer may. */
export function hasNarrowed(atStart: SandboxPolicy, now: SandboxPolicy): boolean {
  if (now.mode === 'danger-full-access') return false
  if (SANDBOX_MODES.indexOf(now.mode) < SANDBOX_MODES.indexOf(atStart.mode)) return true
  if (atStart.network && !now.network) return true
  return [...atStart.rules, ...now.rules].some(({ path }) =>
    (['read', 'write'] as const).some((access) => denialOf(now, path, access) && !denialOf(atStart, path, access)),
  )
}
