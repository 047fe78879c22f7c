import fs from 'node:fs'
import path from 'node:path'
import type { Backend } from '../backend.ts'
import { textOf } from '../git-rules.ts'
import { entryAt, isInside, realPath } from '../paths.ts'
import { protectedRules, ruleFor, type PathRule, type SandboxPolicy } from '../policy.ts'
import { disarm, isGitConfig } from './disarm.ts'
import { restore, takeSnapshot, type Snapshot } from './snapshot.ts'

export interface Watch {
  /** Undoes forbidden changes and describes each. `current` is the same policy, made again from today's files. */
  check(current: SandboxPolicy): string[]
  end(): void
}

/** A hidden file is left alone, but a link is watched, since it is how the file that it names is found. */
const keptRules = (policy: SandboxPolicy): PathRule[] =>
  protectedRules(policy).filter((rule) => rule.access === 'read' || entryAt(rule.path)?.isSymbolicLink())

/**
 * Keeps the protected paths that a backend cannot. It cannot tell a command's change from the person's, so it watches
 * only while a command is alive, and what it replaces is kept.
 */
export class Guard {
  readonly #keepIn: string
  /** Shared by all commands, so that one never takes another's forbidden change for the original. */
  readonly #watched = new Map<string, { snapshot: Snapshot; watchers: number }>()
  /** For each command, the text of the git configs that it has mounted. */
  readonly #mountedConfigs = new Set<Map<string, string>>()
  readonly #exemptions = new Set<(target: string) => boolean>()

  readonly #isExempt = (target: string): boolean => this.#exemptions.values().some((covers) => covers(target))

  constructor(keepIn: string) {
    this.#keepIn = keepIn
  }

  watch(policy: SandboxPolicy, backend: Backend): Watch {
    const known = new Set<string>()
    const targets: string[] = []
    const mountedConfigs = new Map<string, string>()
    this.#mountedConfigs.add(mountedConfigs)
    const add = (target: string): void => {
      const shared = this.#watched.get(target) ?? { snapshot: takeSnapshot(target), watchers: 0 }
      shared.watchers++
      this.#watched.set(target, shared)
      targets.push(target)
    }
    for (const rule of keptRules(policy)) {
      known.add(rule.path)
      if (!backend.protects(rule)) add(rule.path)
      else if (backend.protectsByMount && isGitConfig(rule.path)) mountedConfigs.set(rule.path, textOf(rule.path))
    }
    let latest = policy
    return {
      check: (current) => {
        const repairs = targets.flatMap((target) => this.#repair(target, (displace) => this.#putBack(target, displace)))
        if (current === latest) return repairs
        latest = current
        // Git replaces its config at every change. What the person's everyday commands write there stays.
        for (const [target, trusted] of mountedConfigs) {
          repairs.push(...this.#repair(target, (displace) => disarm(target, displace, trusted)))
        }
        for (const { path: target } of keptRules(current)) {
          if (known.has(target) || ruleFor(policy.rules, target).access !== 'write') continue
          repairs.push(...this.#repair(target, (displace) => disarm(target, displace)))
        }
        return repairs
      },
      end: () => {
        this.#mountedConfigs.delete(mountedConfigs)
        for (const target of targets.splice(0))
          if (--this.#watched.get(target)!.watchers === 0) this.#watched.delete(target)
      },
    }
  }

  /** Lets Bridle, or a command with a grant, change what `covers` says around `roots`, until the result is called. */
  exempt(roots: string[], covers: (target: string) => boolean): () => void {
    const isAffected = (target: string): boolean => covers(target) || roots.some((root) => isInside(target, root))
    this.#exemptions.add(covers)
    return () => {
      this.#exemptions.delete(covers)
      for (const [target, shared] of this.#watched) if (isAffected(target)) shared.snapshot = takeSnapshot(target)
      for (const configs of this.#mountedConfigs) {
        for (const target of configs.keys()) if (isAffected(target)) configs.set(target, textOf(target))
      }
    }
  }

  #putBack(target: string, displace: (target: string) => void): string[] {
    const { snapshot } = this.#watched.get(target)!
    const folder = path.dirname(target)
    if (snapshot.kind === 'absent' && !entryAt(target)) return []
    // If the folder is gone, or a link stands in for it, this path no longer names the protected file.
    return entryAt(folder)?.isDirectory() && realPath(folder) === folder
      ? restore(target, snapshot, displace, this.#isExempt)
      : []
  }

  #repair(target: string, repair: (displace: (target: string) => void) => string[]): string[] {
    if (this.#isExempt(target)) return []
    const kept = new Map<string, string>()
    const displace = (changed: string): void => {
      fs.mkdirSync(this.#keepIn, { recursive: true })
      const copy = path.join(fs.mkdtempSync(path.join(this.#keepIn, `${Date.now()}-`)), path.basename(changed))
      // A command may have made the folder read-only to keep its change there.
      const folder = path.dirname(changed)
      fs.chmodSync(folder, fs.statSync(folder).mode | 0o700)
      // Renamed first, because that disarms it even if it cannot be read or copied.
      const aside = path.join(folder, `.displaced-${path.basename(path.dirname(copy))}`)
      fs.renameSync(changed, aside)
      fs.cpSync(aside, copy, { recursive: true, verbatimSymlinks: true })
      fs.rmSync(aside, { recursive: true })
      kept.set(changed, copy)
    }
    try {
      return repair(displace).map((changed) => {
        const copy = kept.get(changed)
        return `${changed} is protected, so the change to it was undone${copy ? ` (the changed version is in ${copy})` : ''}.`
      })
    } catch (error) {
      return [
        `${target} is protected and may have been changed, but could not be put back: ${(error as Error).message}. Tell the person.`,
      ]
    }
  }
}
