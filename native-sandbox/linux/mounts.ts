import fs from 'node:fs'
import path from 'node:path'
import { npmrcWithoutSecrets } from '../environment.ts'
import { entryAt, isInside } from '../paths.ts'
import { foldersAboveProtected, ruleFor, type PathRule, type SandboxPolicy } from '../policy.ts'

const TMP = '/tmp'

export const isMountable = (rule: PathRule): boolean => entryAt(rule.path)?.isSymbolicLink() === false

/** Programs and models write to /tmp whatever TMPDIR says, so the private temp folder appears there too. */
export const hasPrivateTmp = (policy: SandboxPolicy): boolean => !policy.rules.some((rule) => rule.path === TMP)

/** The entries of the real /tmp that stay in view: those that hold the workspace, a granted path or a program. */
export function sharedInTmp(policy: SandboxPolicy, programs: string[]): string[] {
  const named = [...policy.rules.map((rule) => rule.path), ...programs].filter((target) => isInside(TMP, target))
  const tops = new Set(named.map((target) => path.normalize(target).split('/', 3).join('/')))
  return [...tops].filter((top) => path.dirname(top) === TMP && fs.existsSync(top))
}

/** The bwrap arguments that lay a policy out as mounts. */
export function mountArguments(policy: SandboxPolicy, shared: string[]): string[] {
  const args = ['--ro-bind', '/', '/', '--dev', '/dev']
  if (hasPrivateTmp(policy)) {
    args.push('--bind', policy.tempDir, TMP)
    for (const top of shared) {
      // bwrap would follow a link that a command left where the mount point goes.
      const mountPoint = path.join(policy.tempDir, path.basename(top))
      if (entryAt(mountPoint)?.isSymbolicLink()) fs.rmSync(mountPoint)
      args.push('--ro-bind', top, top)
    }
  }

  const present = policy.rules.slice(1).filter(isMountable)
  const pins = foldersAboveProtected(policy).filter((folder) => entryAt(folder)?.isDirectory())
  const sealed: string[] = []
  for (const [index, rule] of present.entries()) {
    const above = ruleFor([policy.rules[0]!, ...present.slice(0, index)], rule.path)
    if (rule.access === above.access) continue
    if (rule.access === 'write') {
      // A mount point cannot be renamed, even when it is covered. Covered, it does not make renames cross devices.
      for (const pin of pins) if (isInside(rule.path, pin)) args.push('--ro-bind', pin, pin)
      args.push(isInside('/dev', rule.path) ? '--dev-bind' : '--bind', rule.path, rule.path)
    } else if (rule.access === 'read') {
      args.push('--ro-bind', rule.path, rule.path)
    } else if (entryAt(rule.path)?.isDirectory()) {
      const hasOpenings = present.some((inner) => inner.access !== 'none' && isInside(rule.path, inner.path))
      args.push('--perms', hasOpenings ? '0111' : '0000', '--tmpfs', rule.path)
      sealed.push('--remount-ro', rule.path)
    } else {
      // Opening a device on such a mount is refused. Yarn 1 stops if that happens to it with an .npmrc.
      args.push(
        '--ro-bind',
        path.basename(rule.path) === '.npmrc' ? npmrcWithoutSecrets(policy) : '/dev/null',
        rule.path,
      )
    }
  }
  return [...args, ...sealed]
}
