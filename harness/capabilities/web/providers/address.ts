import ipaddr from 'ipaddr.js'

/** NAT64 gives every IPv4 address, public or not, an IPv6 form. */
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96')
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3')
/** Azure's platform service, which answers each machine about itself, has an address in a public range. */
const AZURE_PLATFORM = '168.63.129.16'

/** Whether an IP address is anything but an ordinary one on the internet. */
export function isPrivateAddress(address: string): boolean {
  const parsed = ipaddr.process(address)
  if (parsed instanceof ipaddr.IPv6) {
    if (parsed.match(NAT64)) return isPrivateAddress(parsed.toByteArray().slice(12).join('.'))
    if (!parsed.match(GLOBAL_IPV6)) return true
  }
  return parsed.range() !== 'unicast' || parsed.toString() === AZURE_PLATFORM
}

/** A URL's host as DNS and sockets take it. */
export const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[(.*)\]$/, '$1')

/** What can be told without DNS. A name that only a local network could know counts, since a proxy may resolve it. */
export function looksPrivate(url: URL): boolean {
  const host = hostOf(url).replace(/\.$/, '')
  return ipaddr.isValid(host) ? isPrivateAddress(host) : /^[^.]*$|\.(localhost|local|internal|home\.arpa)$/.test(host)
}
