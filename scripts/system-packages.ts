import { spawnSync } from 'node:child_process'
import { findChromium, findOnPath, findSshd } from '#testing/programs'
import { run } from './run.ts'

export interface SystemPackage {
  /** Its name in Debian. */
  name: string
  /** What cannot be tested without it. */
  neededFor: string
  isPresent(): unknown
}

const onLinux = (program: string) => (): unknown => process.platform !== 'linux' || findOnPath(program)

const PACKAGES: SystemPackage[] = [
  { name: 'chromium', neededFor: 'the specs of the window', isPresent: findChromium },
  { name: 'bubblewrap', neededFor: 'the bwrap sandbox', isPresent: onLinux('bwrap') },
  { name: 'build-essential', neededFor: 'the launcher of both Linux sandboxes', isPresent: onLinux('cc') },
  {
    name: 'openssh-server',
    neededFor: 'the tests of remote hosts',
    isPresent: () => process.platform === 'win32' || findSshd(),
  },
  { name: 'procps', neededFor: 'the tests that look for leftover processes', isPresent: onLinux('ps') },
  { name: 'openssl', neededFor: 'the test of certificates', isPresent: onLinux('openssl') },
  { name: 'git', neededFor: 'the tests in git repositories', isPresent: () => findOnPath('git') },
  { name: 'python3', neededFor: 'the Python runtime of Code Mode', isPresent: onLinux('python3') },
  {
    name: 'python3-venv',
    neededFor: 'the checks of the Python SDK',
    isPresent: () => process.platform !== 'linux' || spawnSync('python3', ['-c', 'import ensurepip']).status === 0,
  },
]

const missing = (): SystemPackage[] => PACKAGES.filter((entry) => !entry.isPresent())

export const installLine = (packages: SystemPackage[]): string =>
  `apt-get install -y --no-install-recommends ${packages.map(({ name }) => name).join(' ')}`

/** Installs what is missing if this is root on Debian, and returns what is missing still. */
export function ensureSystemPackages(): SystemPackage[] {
  if (missing().length > 0 && process.getuid?.() === 0 && findOnPath('apt-get')) {
    run(`apt-get update -qq && DEBIAN_FRONTEND=noninteractive ${installLine(missing())} -qq`)
  }
  return missing()
}
