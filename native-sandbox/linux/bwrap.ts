import fs from 'node:fs'
import { enforced, type Backend, type Cell } from '../backend.ts'
import { writablePaths, type SandboxPolicy } from '../policy.ts'
import { spawnSupervised } from '../process/supervised.ts'
import { findProgram } from '../programs.ts'
import { landlockAbi, repeated, requireLauncher, runArguments, type LaunchSpec } from './launcher.ts'
import { hasPrivateTmp, isMountable, mountArguments } from './mounts.ts'
import { openNamespaces, type Namespaces } from './namespaces.ts'

/** Its own path may be hidden, or lie in the real /tmp as an AppImage's does. */
const LAUNCHER_INSIDE = '/dev/bridle-launcher'
const APPARMOR_LIMIT = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns'

export function bwrapAdvice(): string {
  if (!findBwrap())
    return 'Install bubblewrap: `sudo apt install bubblewrap`, `sudo dnf install bubblewrap` or `sudo pacman -S bubblewrap`.'
  if (fs.existsSync(APPARMOR_LIMIT) && fs.readFileSync(APPARMOR_LIMIT, 'utf8').trim() === '1') {
    return [
      'AppArmor limits user namespaces here, as it does on Ubuntu 24.04 and later. Allow them for bwrap alone:',
      `echo 'abi <abi/4.0>, profile bwrap ${findBwrap()} flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap`,
      'sudo apparmor_parser -r /etc/apparmor.d/bwrap',
    ].join('\n')
  }
  return 'bwrap 0.5 or later must be able to create user namespaces and mount /proc. Check `sysctl user.max_user_namespaces`; a container usually forbids both.'
}

function findBwrap(): string | undefined {
  // npm puts a project's own programs first on PATH, and a sandboxed command can write those.
  const inherited = (process.env.PATH ?? '').split(':').filter((folder) => !folder.includes('node_modules'))
  return findProgram('bwrap', ['/usr/bin', '/usr/local/bin', ...inherited].join(':'))
}

function openCell(bwrap: string, abi: number): Cell {
  const launcher = requireLauncher()
  let opening: Promise<Namespaces> | undefined

  async function shared(): Promise<Namespaces> {
    const earlier = opening
    const namespaces = await earlier?.catch(() => undefined)
    if (namespaces?.isOpen()) return namespaces
    if (opening === earlier) opening = openNamespaces(bwrap, launcher)
    return opening!
  }

  function commandLine(namespaces: Namespaces, policy: SandboxPolicy, spec: LaunchSpec): string[] {
    const writable = [...writablePaths(policy), '/dev', ...(hasPrivateTmp(policy) ? ['/tmp'] : [])]
    const confinement = [
      '-B',
      '-a',
      String(abi),
      ...(policy.network ? [] : ['-p']),
      '-r',
      '/',
      ...repeated('-w', writable),
    ]
    const join = [launcher, 'join', String(namespaces.pid), policy.network ? 'host' : 'private']
    const isolate = [bwrap, '--unshare-user', '--unshare-ipc', '--cap-drop', 'ALL', '--chdir', spec.cwd]
    const mounts = mountArguments(policy, [spec.argv[0]!, spec.cwd, ...(spec.env.PATH ?? '').split(':')])
    const run = ['--ro-bind', launcher, LAUNCHER_INSIDE, LAUNCHER_INSIDE, ...runArguments(spec, confinement)]
    return [...join, ...isolate, ...mounts, ...run]
  }

  return {
    async spawn(policy, spec) {
      const namespaces = await shared()
      return spawnSupervised({ ...spec, argv: commandLine(namespaces, policy, spec) }, namespaces.endOrphans)
    },
    terminal: async (policy, program) => ({
      ...program,
      argv: commandLine(await shared(), policy, { ...program, tty: true }),
    }),
    close: async () => (await opening?.catch(() => undefined))?.close(),
  }
}

/** Mounts and namespaces from bubblewrap, with Landlock and seccomp innermost. `newestAbi` imitates an older kernel. */
export async function bwrapBackend(newestAbi = Infinity): Promise<Backend> {
  const bwrap = findBwrap()
  if (!bwrap) throw new Error('bwrap is not installed.')
  const abi = Math.min(await landlockAbi(), newestAbi)
  return {
    name: 'bwrap',
    enforcement: {
      writes: enforced('Everything else is mounted read-only.'),
      protectedFiles: enforced(
        'They are mounted read-only. One that did not exist is moved away if a command creates it.',
      ),
      reads: enforced('They are covered by empty mounts.'),
      network: enforced('Each agent has a private loopback, which its commands share.'),
      sockets: enforced(abi >= 9 ? 'Landlock refuses them.' : 'The launcher checks each connection.'),
      processes: enforced('Each agent has its own process namespace.'),
    },
    openCell: () => openCell(bwrap, abi),
    protects: isMountable,
  }
}
