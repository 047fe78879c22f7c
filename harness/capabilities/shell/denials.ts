import path from 'node:path'
import { realPath } from '#native-sandbox/paths'
import { denialOf, type SandboxPolicy } from '#native-sandbox/policy'

const FILE_ERROR =
  /read-only file system|permission denied|operation not permitted|resource busy|is denied|\b(EROFS|EACCES|EPERM|EBUSY)\b/i
const NETWORK_ERROR =
  /could(n't| not) resolve|name resolution|network is unreachable|name or service not known|nodename nor servname|unknown ?host|dial (tcp|udp)|\b(ENOTFOUND|EAI_AGAIN|ENETUNREACH)\b/i
const REFUSED = /connection refused|couldn't connect|failed to connect|\bECONNREFUSED\b/i
/** A quoted name, a word with a dot or a slash in it, or the word before the system's own message. */
const PATH_IN_MESSAGE =
  /['"‘`]([^'"’`\n]+)['"’`]|((?:[A-Za-z]:\\)?[^\s:'"‘’`,()]*[./\\][^\s:'"‘’`,()]*|[^\s:]+(?=: (?:Read-only|Permission|Operation)))/g
const MAX_LINES = 20
const MAX_LINE_LENGTH = 1000

const askAgain = (request: object): string =>
  `If the task needs it, run the command again with "request": ${JSON.stringify({ ...request, reason: '…' })}.`

/** Git takes this lock to delete any ref, and no grant short of the whole repository would let it. */
const PACKED_REFS =
  'In a linked worktree git cannot delete refs. That stops no commit, so ask for nothing. If a rebase, cherry-pick or revert has finished and git still shows one in progress, delete CHERRY_PICK_HEAD and REVERT_HEAD from `git rev-parse --git-dir`.'

function fileDenial(line: string, policy: SandboxPolicy, cwd: string): string | undefined {
  // The first path in a line is often that of the program that complains.
  for (const match of [...line.matchAll(PATH_IN_MESSAGE)].reverse()) {
    const target = realPath(path.resolve(cwd, match[1] ?? match[2]!))
    if (/^\/(dev|proc|(usr\/)?bin)\//.test(target)) continue
    for (const access of ['read', 'write'] as const) {
      const denial = denialOf(policy, target, access)
      if (!denial) continue
      if (policy.mode === 'workspace-write' && path.basename(target) === 'packed-refs.lock') return PACKED_REFS
      const isTemporary = access === 'write' && path.dirname(target) === realPath('/tmp')
      return `${denial}. ${isTemporary ? 'Use $TMPDIR for scratch files. ' : ''}${askAgain({ [access]: target })}`
    }
  }
  return undefined
}

/** Programs report a denial in their own words. This tells the model what the sandbox refused, and how to ask. */
export function explainDenials(output: string, failed: boolean, policyOf: () => SandboxPolicy, cwd: string): string[] {
  const isOffline = failed && NETWORK_ERROR.test(output)
  const isRefused = failed && REFUSED.test(output)
  if (!isOffline && !isRefused && !FILE_ERROR.test(output)) return []
  const policy = policyOf()
  const lines = output
    .split('\n')
    .filter((line) => FILE_ERROR.test(line))
    .slice(-MAX_LINES)
  const notes = lines.flatMap((line) => fileDenial(line.slice(0, MAX_LINE_LENGTH), policy, cwd) ?? []).slice(0, 1)
  if (policy.network) return notes
  if (isOffline) notes.push(`The network is closed. ${askAgain({ network: true })}`)
  else if (isRefused)
    notes.push(
      `Only servers that your own commands started can be reached. Any other needs the network. ${askAgain({ network: true })}`,
    )
  return notes
}
