import path from 'node:path'
import { isGitControlPath } from './git-rules.ts'
import type { SandboxMode } from './grants.ts'
import { isInside } from './paths.ts'

export { SANDBOX_MODES, type Grant, type SandboxMode } from './grants.ts'

export interface PathRule {
  /** A real path, which need not exist. */
  path: string
  access: 'none' | 'read' | 'write'
  /** Completes "cannot be read (or written) because …". */
  reason: string
}

export interface SandboxPolicy {
  mode: SandboxMode
  workspace: string
  /** Parents before children. The deepest rule above a path decides, and the first rule is the root's. */
  rules: readonly PathRule[]
  network: boolean
  tempDir: string
  cacheDir: string
  /** What Bridle writes for the agent to read, such as output too long for the model. Commands cannot write here. */
  outputDir: string
}

export function ruleFor(rules: readonly PathRule[], realPath: string): PathRule {
  // The root's rule also stands for the other drives of Windows.
  return rules.findLast((rule) => isInside(rule.path, realPath)) ?? rules[0]!
}

/** Why the policy refuses this access to a real path (see `realPath`), or nothing if it allows it. */
export function denialOf(policy: SandboxPolicy, realPath: string, access: 'read' | 'write'): string | undefined {
  if (policy.mode === 'danger-full-access') return undefined
  const rule = ruleFor(policy.rules, realPath)
  const refusal = `${realPath} cannot be ${access === 'read' ? 'read' : 'written'} because`
  if (rule.access === 'none' || (access === 'write' && rule.access === 'read')) return `${refusal} ${rule.reason}`
  // This also covers repositories too deep to have rules of their own. Only a grant of such a path opens it.
  const isGranted = rule.path === realPath || (isGitControlPath(rule.path) && path.basename(rule.path) !== '.git')
  if (access === 'write' && isGitControlPath(realPath) && !isGranted) {
    return `${refusal} it controls what git runs`
  }
  return undefined
}

/** The paths that a recursive search of a folder must leave out. */
export function hiddenUnder(policy: SandboxPolicy, realFolder: string): string[] {
  return policy.rules
    .filter((rule) => rule.access === 'none' && isInside(realFolder, rule.path))
    .map((rule) => rule.path)
}

export const writablePaths = (policy: SandboxPolicy): string[] =>
  policy.rules.filter((rule) => rule.access === 'write').map((rule) => rule.path)

const protectedOf = new WeakMap<SandboxPolicy, PathRule[]>()

/** The rules that take something away inside a writable folder. */
export function protectedRules(policy: SandboxPolicy): PathRule[] {
  const { rules } = policy
  const found =
    protectedOf.get(policy) ??
    rules.filter((rule) => rule.access !== 'write' && ruleFor(rules, path.dirname(rule.path)).access === 'write')
  protectedOf.set(policy, found)
  return found
}

/** The folders that a command could rename to move a protected path aside, parents first. */
export function foldersAboveProtected(policy: SandboxPolicy): string[] {
  const isWritable = (folder: string): boolean => ruleFor(policy.rules, folder).access === 'write'
  const above = (target: string): string[] => {
    const folder = path.dirname(target)
    return folder !== target && isWritable(path.dirname(folder)) ? [...above(folder), folder] : []
  }
  return [...new Set(protectedRules(policy).flatMap((rule) => above(rule.path)))]
}
