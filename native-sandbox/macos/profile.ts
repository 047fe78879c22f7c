import { foldersAboveProtected, writablePaths, type SandboxPolicy } from '../policy.ts'

const services = (names: string[]): string => names.map((name) => `(global-name "com.apple.${name}")`).join(' ')

/** What any command-line program needs. Launch Services, Apple events, the pasteboard and the keychain stay denied. */
const BASE = `(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty user-preference-read)
(allow iokit-open (iokit-registry-entry-class "RootDomainUserClient"))
(allow mach-lookup ${services(['system.opendirectoryd.libinfo', 'system.opendirectoryd.membership', 'system.notification_center', 'system.logger', 'logd', 'bsd.dirhelper', 'PowerManagement.control', 'FSEvents'])})
(allow system-socket (socket-domain AF_UNIX))
(allow file-read*)
(deny file-read-data (regex #"^/dev/ttys"))
(allow file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+") (extension "com.apple.sandbox.pty")))`

const LOOPBACK = `(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))`

const NETWORK = `(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow mach-lookup ${services(['dnssd.service', 'trustd', 'trustd.agent', 'ocspd', 'networkd', 'SystemConfiguration.configd', 'SystemConfiguration.DNSConfiguration'])})`

/** The arguments of sandbox-exec. In a profile the last matching rule wins. Paths are parameters, so they stay text. */
export function seatbeltArguments(policy: SandboxPolicy, tty: boolean): string[] {
  const paths: string[] = []
  const parameter = (target: string): string => `(param "P${paths.push(target) - 1}")`
  const lines = [BASE, policy.network ? NETWORK : LOOPBACK]
  if (tty) lines.push('(allow file-ioctl (regex #"^/dev/ttys[0-9]+"))')
  for (const rule of policy.rules.slice(1)) {
    const beneath = `(subpath ${parameter(rule.path)})`
    // Metadata stays readable, or nothing that is open beneath a hidden folder could be resolved.
    lines.push(`(${rule.access === 'none' ? 'deny' : 'allow'} file-read-data file-read-xattr ${beneath})`)
    lines.push(`(${rule.access === 'write' ? 'allow' : 'deny'} file-write* file-link ${beneath})`)
  }
  // Rules name paths, so renaming a folder would carry what is protected out from under its rule.
  for (const folder of foldersAboveProtected(policy))
    lines.push(`(deny file-write-unlink (literal ${parameter(folder)}))`)
  for (const folder of writablePaths(policy)) {
    const beneath = `(subpath ${parameter(folder)})`
    lines.push(`(allow network-bind network-inbound (local unix-socket ${beneath}))`)
    lines.push(`(allow network-outbound (remote unix-socket ${beneath}))`)
  }
  return [...paths.flatMap((target, index) => ['-D', `P${index}=${target}`]), '-p', lines.join('\n')]
}
