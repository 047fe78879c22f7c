import fs from 'node:fs'
import type { Backend, Cell } from '../backend.ts'
import { enforced, type Rejection } from '../enforcement.ts'
import { writablePaths, type SandboxPolicy } from '../policy.ts'
import { spawnSupervised } from '../process/supervised.ts'
import { findProgram } from '../programs.ts'
import { landlockAbi, launcherPath, repeated, requireLauncher, runArguments, type LaunchSpec } from './launcher.ts'
import { hasPrivateTmp, isMountable, mountArguments, sharedInTmp } from './mounts.ts'
import { openNamespaces, type Namespaces } from './namespaces.ts'

/** Its own path may be hidden, or lie in the real /tmp as an AppImage's does. */
const LAUNCHER_INSIDE = '/dev/bridle-launcher'
/** The first version of Landlock that judges connections to Unix sockets. */
const SOCKETS_ABI = 9
const APPARMOR_LIMIT = '/proc/sys/kernel/apparmor_restrict_unprivileged_userns'

export function bwrapAdvice(): Rejection['advice'] {
  const bwrap = findProgram('bwrap', SYSTEM_FOLDERS)
  if (!launcherPath()) return undefined
  if (!bwrap)
    return {
      text: 'Install bubblewrap. With dnf or pacman the package has the same name.',
      commands: 'sudo apt install bubblewrap',
    }
  if (fs.existsSync(APPARMOR_LIMIT) && fs.readFileSync(APPARMOR_LIMIT, 'utf8').trim() === '1') {
    const profile = `abi <abi/4.0>, profile bwrap ${bwrap} flags=(unconfined) { userns, }`
    return {
      text: 'AppArmor limits user namespaces here, as it does on Ubuntu 24.04. Allow them for bwrap alone:',
      commands: `echo '${profile}' | sudo tee /etc/apparmor.d/bwrap\nsudo apparmor_parser -r /etc/apparmor.d/bwrap`,
    }
  }
  return {
    text: 'bwrap 0.5 or later must be able to create user namespaces and mount /proc, which a container usually forbids. Elsewhere, check that this limit is not 0:',
    commands: 'sysctl user.max_user_namespaces',
  }
}

/** Not PATH, which may hold a project's `.venv/bin` or `node_modules/.bin`, and a sandboxed command can write those. */
const SYSTEM_FOLDERS = '/usr/bin:/usr/local/bin:/bin:/run/current-system/sw/bin:/home/linuxbrew/.linuxbrew/bin'

function openCell(bwrap: string, abi: number): Cell {
  const launcher = requireLauncher()
  let opening: Promise<Namespaces> | undefined

  async function currentNamespaces(): Promise<Namespaces> {
    const earlier = opening
    const namespaces = await earlier?.catch(() => undefined)
    if (namespaces?.isOpen()) return namespaces
    if (opening === earlier) opening = openNamespaces(bwrap, launcher)
    return opening!
  }

  function commandLine(namespaces: Namespaces, policy: SandboxPolicy, spec: LaunchSpec): string[] {
    const programs = [spec.argv[0]!, spec.cwd, ...(spec.env.PATH ?? '').split(':')]
    const shared = hasPrivateTmp(policy) ? sharedInTmp(policy, programs) : []
    // Landlock counts what is mounted inside the private /tmp as part of it, sockets too. So the broker must judge them.
    const version = shared.length > 0 ? Math.min(abi, SOCKETS_ABI - 1) : abi
    const writable = repeated('-w', [...writablePaths(policy), '/dev'])
    const confinement = ['-B', `-a${version}`, ...(policy.network ? [] : ['-p']), '-r', '/', ...writable]
    const join = [launcher, 'join', String(namespaces.pid), policy.network ? 'host' : 'private']
    const isolate = [bwrap, '--unshare-user', '--unshare-ipc', '--cap-drop', 'ALL', '--chdir', spec.cwd]

    const run = ['--ro-bind', launcher, LAUNCHER_INSIDE, LAUNCHER_INSIDE, ...runArguments(spec, confinement)]
    return [...join, ...isolate, ...mountArguments(policy, shared), ...run]
  }

  return {
    async spawn(policy, spec) {
      const namespaces = await currentNamespaces()
      return spawnSupervised({ ...spec, argv: commandLine(namespaces, policy, spec) }, namespaces.endOrphans)
    },
    terminal: async (policy, program) => ({
      ...program,
      argv: commandLine(await currentNamespaces(), policy, { ...program, tty: true }),
    }),
    close: async () => (await opening?.catch(() => undefined))?.close(),
  }
}

/** Mounts and namespaces from bubblewrap, with Landlock and seccomp innermost. `newestAbi` imitates an older kernel. */
export async function bwrapBackend(newestAbi = Infinity): Promise<Backend> {
  const bwrap = findProgram('bwrap', SYSTEM_FOLDERS)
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
      sockets: enforced(abi >= SOCKETS_ABI ? 'Landlock refuses them.' : 'The launcher checks each connection.'),
      processes: enforced('Each agent has its own process namespace.'),
    },
    openCell: () => openCell(bwrap, abi),
    protects: isMountable,
    protectsByMount: true,
  }
}
