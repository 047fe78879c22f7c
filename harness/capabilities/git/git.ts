import { buffer, text } from 'node:stream/consumers'
import type { Environment, Subprocess } from '#capabilities/subprocess/subprocess'
import { BridleError } from '#core/errors'

interface GitOptions {
  input?: string | Uint8Array
  env?: Environment
  /** Exit codes other than 0 that are an answer and not a failure. */
  allow?: number[]
}

export interface Git {
  /** Standard output, without its last newline. Throws GIT_FAILED with git's own words. */
  (args: string[], options?: GitOptions): Promise<string>
  bytes(args: string[], options?: GitOptions): Promise<Buffer>
}

const INERT: [string, string][] = [
  ['core.hooksPath', '/dev/null'],
  ['core.fsmonitor', 'false'],
  ['core.splitIndex', 'false'],
  ['submodule.recurse', 'false'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
]

/** The fields of output that was asked for with `-z`. */
export const fields = (output: string): string[] => output.split('\0').filter(Boolean)

/**
 * Git outside the sandbox, where nothing that a repository names may run: no hook, monitor, filter, merge driver or
 * fetch. Trust changes none of this, since such a program is often a file that an agent can write. Keep to plumbing:
 * `status`, `add` and `diff` start git again in each nested repository, under that repository's own config.
 */
export async function openGit(subprocess: Subprocess, cwd: string, base: Environment = {}): Promise<Git> {
  const inherited = Object.keys(await subprocess.environment()).filter((name) =>
    /^GIT_(?!CONFIG_(GLOBAL|.*SYSTEM))/.test(name),
  )
  const fixed: Environment = {
    ...Object.fromEntries(inherited.map((name) => [name, undefined])),
    GIT_ALLOW_PROTOCOL: 'none',
    GIT_LITERAL_PATHSPECS: '1',
    GIT_OPTIONAL_LOCKS: '0',
    LC_ALL: 'C',
    ...base,
  }
  // `-c` would split a driver's name at an equals sign.
  function configure(settings: [string, string][]): void {
    fixed.GIT_CONFIG_COUNT = String(settings.length)
    for (const [index, [key, value]] of settings.entries()) {
      Object.assign(fixed, { [`GIT_CONFIG_KEY_${index}`]: key, [`GIT_CONFIG_VALUE_${index}`]: value })
    }
  }

  async function bytes(args: string[], { input, env, allow = [] }: GitOptions = {}): Promise<Buffer> {
    const stdin = input !== undefined
    const child = await subprocess.spawn({ argv: ['git', ...args], cwd, env: { ...fixed, ...env }, stdin })
    // If git stops reading, its exit code says why.
    child.stdin?.on('error', () => {}).end(input)
    const [output, complaint, code] = await Promise.all([buffer(child.stdout), text(child.stderr), child.exited])
    if (code === 0 || allow.includes(code)) return output
    throw new BridleError('GIT_FAILED', `git ${args[0]} failed: ${complaint.trim().slice(0, 2000)}`)
  }
  const git = async (args: string[], options?: GitOptions): Promise<string> =>
    (await bytes(args, options)).toString().replace(/\n$/, '')

  const probe = `filter.${crypto.randomUUID()}.probe`
  configure([[probe, 'true']])
  const drivers = fields(
    await git(['config', '-z', '--name-only', '--get-regexp', '^(filter|merge|hook)\\..*\\.'], { allow: [1] }),
  )
  // An older git ignores settings in its environment, and would run everything.
  if (!drivers.includes(probe)) throw new BridleError('GIT_TOO_OLD', 'This needs git 2.31 or later.')
  // A name that is not UTF-8 cannot be handed back to git, so its driver would stay on.
  if (drivers.some((key) => key.includes('\uFFFD'))) {
    throw new BridleError('GIT_FAILED', 'This repository’s config names a program under an unreadable name.')
  }
  const switchedOff = drivers.flatMap((key): [string, string][] => {
    if (/^filter\..*\.(clean|smudge|process)$/s.test(key)) return [[key, '']]
    // Since git 2.54 a hook can be a setting, which `core.hooksPath` does not cover.
    if (/^hook\..*\.(command|event)$/s.test(key)) return [[key.replace(/\w+$/, 'enabled'), 'false']]
    // As a merge driver, `false` reports a conflict.
    return /^filter\..*\.required$|^merge\..*\.driver$/s.test(key) ? [[key, 'false']] : []
  })
  configure([...INERT, ...switchedOff])
  return Object.assign(git, { bytes })
}
