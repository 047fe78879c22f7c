import { createHash } from 'node:crypto'
import os from 'node:os'
import path from 'node:path'
import { foldersIn, gitPaths, type BranchPin } from './git-rules.ts'
import { entryAt, isInside, realPath } from './paths.ts'
import { ruleFor, type Grant, type PathRule, type SandboxMode, type SandboxPolicy } from './policy.ts'

const words = (text: string): string[] => text.trim().split(/\s+/)

const CREDENTIALS = [
  ...words(`
    .ssh .gnupg .aws .azure .kube .docker .oci .netrc .git-credentials .npmrc .pypirc .pgpass .my.cnf .vault-token
    .password-store .terraform.d/credentials.tfrc.json .cargo/credentials .cargo/credentials.toml .gem/credentials
    .config/gcloud .config/gh .config/glab-cli .config/op .config/rclone .config/git/credentials .config/sops
    .local/share/keyrings .cache/huggingface/token .bash_history .zsh_history
    .claude.json .claude/.credentials.json .codex/auth.json .gemini/oauth_creds.json .pi/agent/auth.json .dsh
    .local/share/opencode/auth.json .mozilla .config/google-chrome .config/chromium .config/Bridle
    Library/Keychains Library/Cookies AppData/Roaming/Microsoft/Credentials AppData/Roaming/Bridle`),
  ...['Google/Chrome', 'Firefox', 'Bridle'].map((name) => `Library/Application Support/${name}`),
]
/** These matter when the workspace, or a grant, is the home folder itself. */
const STARTUP_FILES = words(`
  .profile .bashrc .bash_profile .bash_login .zshenv .zprofile .zshrc .config/fish .config/autostart .config/systemd
  Library/LaunchAgents`)
const AGENT_CONFIGURATION = words('.bridle .agents .claude .codex .mcp.json')
/** The parts of Bridle's home that hold no key and no log. */
const READABLE_IN_HOME = words('skills AGENTS.md')

export interface PolicyOptions {
  mode: SandboxMode
  workspace: string
  /** The linked worktree that holds the workspace, and the one branch that may be changed from it. */
  worktree?: { root: string; branch: string; project: string }
  /** For any other linked worktree. A command can rewrite its HEAD, so without this no branch may be changed. */
  pinBranch?: BranchPin
  bridleHome: string
  /** Whose private folders these are: a session's id. */
  owner: string
  /** More paths that cannot be read: absolute, `~/…` or relative to the workspace. */
  hidden?: readonly string[]
  /** Plugins and patches, which Bridle runs outside the sandbox. */
  loaded?: readonly string[]
  grants?: readonly Grant[]
  userHome?: string
}

const shortName = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 12)

export const spillFolder = (bridleHome: string, owner: string): string =>
  path.join(bridleHome, 'spill', shortName(owner))
export const tempFolder = (bridleHome: string, owner: string): string => path.join(bridleHome, 'tmp', shortName(owner))

/** Reads the repository's layout and creates nothing. */
export function defaultPolicy(options: PolicyOptions): SandboxPolicy {
  const { mode, owner, worktree, hidden = [], grants = [] } = options
  const workspace = realPath(options.workspace)
  const bridleHome = realPath(options.bridleHome)
  const userHome = realPath(options.userHome ?? os.homedir())
  const tempDir = tempFolder(bridleHome, owner)
  const outputDir = spillFolder(bridleHome, owner)
  // A cache for each project, so that one project cannot poison another's packages.
  const cacheDir = path.join(bridleHome, 'cache', shortName(worktree?.project ?? workspace))
  const root = path.parse(workspace).root
  if (mode === 'danger-full-access') {
    return {
      mode,
      workspace,
      tempDir,
      cacheDir,
      outputDir,
      network: true,
      rules: [{ path: root, access: 'write', reason: '' }],
    }
  }

  const byPath = new Map<string, PathRule>()
  const sorted = (): PathRule[] => [...byPath.values()].sort((a, b) => a.path.length - b.path.length)
  const accessTo = (target: string): PathRule['access'] => ruleFor(sorted(), target).access
  const under = (folder: string, names: readonly string[]): string[] =>
    names.map((name) => path.resolve(folder, name.replace(/^~(?=$|[\\/])/, userHome)))
  function set(paths: string[], access: PathRule['access'], reason = ''): void {
    for (const target of paths) byPath.set(target, { path: target, access, reason })
  }
  /** Covers both a link and what it leads to, and never widens: a link into a hidden folder reveals nothing. */
  function restrict(paths: string[], access: 'none' | 'read', reason: string): void {
    const ends = paths.flatMap((target) => [
      realPath(target),
      path.join(realPath(path.dirname(target)), path.basename(target)),
    ])
    const current = sorted()
    set(
      ends.filter((end) => access === 'none' || ruleFor(current, end).access === 'write'),
      access,
      reason,
    )
  }

  const elsewhere = mode === 'read-only' ? 'the sandbox is read-only' : 'it is outside the workspace'
  const named = grants.filter((grant) => grant.kind === 'path')
  const agentsFolders = [
    workspace,
    tempDir,
    cacheDir,
    ...named.filter((grant) => grant.access === 'write').map((grant) => grant.path),
  ]
  const granted = named.flatMap((grant) => {
    const real = realPath(grant.path)
    // A command that turns a granted path into a link must not take the grant along.
    const isDiverted = real !== grant.path && agentsFolders.some((folder) => isInside(folder, path.dirname(grant.path)))
    const opensHome = isInside(bridleHome, real) && !(isInside(bridleHome, workspace) && isInside(workspace, real))
    return isDiverted || opensHome ? [] : { ...grant, path: real }
  })
  const grantedWrites = granted.filter((grant) => grant.access === 'write').map((grant) => grant.path)
  const git = gitPaths(workspace, userHome, worktree ? () => `refs/heads/${worktree.branch}` : options.pinBranch)

  set([root, worktree?.root ?? workspace, workspace], 'read', elsewhere)
  if (mode === 'workspace-write') set([workspace, cacheDir, ...git.store], 'write')
  set([tempDir, ...grantedWrites], 'write')
  set([...under(bridleHome, READABLE_IN_HOME), outputDir], 'read', 'it belongs to Bridle')
  restrict([bridleHome], 'none', "it holds Bridle's keys, settings and logs")
  restrict(under(userHome, CREDENTIALS), 'none', 'it holds credentials')
  restrict(under(workspace, hidden), 'none', 'it is listed as hidden')
  restrict(under(userHome, STARTUP_FILES), 'read', 'it runs at login')
  restrict(
    [...git.control, ...grantedWrites.flatMap((folder) => gitPaths(folder, userHome).control)],
    'read',
    'it controls what git runs',
  )
  restrict(
    [workspace, ...grantedWrites].flatMap((folder) => under(folder, AGENT_CONFIGURATION)),
    'read',
    'it configures agents',
  )
  restrict([...(options.loaded ?? [])], 'read', 'Bridle runs it outside the sandbox')
  // A grant opens the very path that it names. What is protected beneath that path stays protected.
  set(grantedWrites, 'write')
  for (const grant of granted)
    if (accessTo(grant.path) !== 'write') set([grant.path], 'read', 'only reading it was allowed')

  return {
    mode,
    workspace,
    tempDir,
    cacheDir,
    outputDir,
    network: grants.some((grant) => grant.kind === 'network'),
    rules: sorted(),
  }
}

/**
 * Returns a quick test of whether the files from which a policy was made, and those that it names, are as they are
 * now. A mount stops protecting a file once that file is replaced, so a waiting sandbox must pass it too.
 */
export function freshnessOf(policy: SandboxPolicy, sources: string[]): () => boolean {
  const { workspace, tempDir, cacheDir, outputDir } = policy
  const named = policy.rules.map((rule) => rule.path)
  const repositories = [
    '.git/modules',
    '.git/worktrees',
    ...foldersIn(workspace).map((folder) => path.join(folder, '.git')),
  ]
  const paths = [...named, ...sources, ...repositories.map((name) => path.resolve(workspace, name))]
  const busy = new Set([tempDir, cacheDir, outputDir])
  const stampOf = (target: string): string | undefined => {
    const entry = entryAt(target)
    return entry && `${entry.ino} ${busy.has(target) ? entry.birthtimeMs : entry.ctimeMs}`
  }
  const stamps = paths.map(stampOf)
  return () => paths.every((target, index) => stampOf(target) === stamps[index])
}
