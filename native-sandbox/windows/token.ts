import { createHash } from 'node:crypto'
import type { WriteLimits } from './job.ts'
import { readMemory, received, win32, words, type Handle } from './win32.ts'

const TOKEN_ALL_ACCESS = 0xf01ff
const [TOKEN_GROUPS, TOKEN_DEFAULT_DACL] = [2, 6]
const SE_GROUP_LOGON_ID = 0xc0000000
const [DISABLE_MAX_PRIVILEGE, LUA_TOKEN, WRITE_RESTRICTED] = [1, 4, 8]
const [SE_FILE_OBJECT, DACL_SECURITY_INFORMATION] = [1, 4]
const [GRANT_ACCESS, DENY_ACCESS] = [1, 3]
const [SUB_CONTAINERS_AND_OBJECTS_INHERIT, INHERITED_ACE] = [3, 0x10]
const GENERIC_ALL = 0x10000000
/** "Modify" leaves out changing permissions and deleting a child that forbids it. */
const MODIFY = 0x1301bf
/** Data, attributes, children, deletion, permissions and owner. Not SYNCHRONIZE, which reading needs too. */
const ANY_CHANGE = 0xd0156
const TOKEN_INFORMATION_BYTES = 65536

const sid = (text: string): bigint => received((into) => win32.sidFromText(text, into))

/** An identity that no account has, the same for a path each time, so that its entry is written once. */
function sidFor(purpose: string, target: string): bigint {
  const hash = createHash('sha256').update(`bridle ${purpose} ${target.toLowerCase()}`).digest()
  return sid(`S-1-5-21-${[0, 4, 8, 12].map((offset) => hash.readUInt32LE(offset)).join('-')}`)
}

function withEntry(acl: Handle, trustee: bigint, mode: number, rights: number, inheritance: number): bigint {
  const explicitAccess = words(BigInt(rights) | (BigInt(mode) << 32n), inheritance, 0, 0, 0, trustee)
  return received((into) => win32.setEntriesInAcl(1, explicitAccess, acl, into))
}

function hasOwnEntry(acl: bigint, trustee: bigint): boolean {
  const count = readMemory(acl, 8).readUInt16LE(4)
  const entries = Array.from({ length: count }, (_, index) => received((into) => win32.getAce(acl, index, into)))
  return entries.some((entry) => !(readMemory(entry, 2)[1]! & INHERITED_ACE) && win32.equalSid(entry + 8n, trustee))
}

/** Gives a path an entry for its own identity and returns that identity. Windows copies it to every file beneath. */
function mark(target: string, mode: number, rights: number): bigint {
  const trustee = sidFor(mode === GRANT_ACCESS ? 'write' : 'protect', target)
  const acl = received((into) =>
    win32.getNamedSecurity(target, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, null, null, into, null, words(0)),
  )
  // A volume without permissions has no list, and a list with our entry alone would lock the user out.
  if (acl !== 0n && !hasOwnEntry(acl, trustee)) {
    const extended = withEntry(acl, trustee, mode, rights, SUB_CONTAINERS_AND_OBJECTS_INHERIT)
    win32.setNamedSecurity(target, SE_FILE_OBJECT, DACL_SECURITY_INFORMATION, null, null, extended, null)
  }
  return trustee
}

function informationOf(token: Handle, kind: number): Buffer {
  // It holds pointers into itself, so it lives in memory that does not move.
  const memory = win32.localAlloc(0, TOKEN_INFORMATION_BYTES)
  win32.getTokenInformation(token, kind, memory, TOKEN_INFORMATION_BYTES, words(0))
  return readMemory(memory, TOKEN_INFORMATION_BYTES)
}

function logonSids(token: Handle): bigint[] {
  const groups = informationOf(token, TOKEN_GROUPS)
  return Array.from({ length: groups.readUInt32LE(0) }, (_, index) => 8 + 16 * index)
    .filter((offset) => (groups.readUInt32LE(offset + 8) & SE_GROUP_LOGON_ID) >>> 0 === SE_GROUP_LOGON_ID)
    .map((offset) => groups.readBigInt64LE(offset))
}

export const ownToken = (): bigint =>
  received((into) => win32.openProcessToken(win32.getCurrentProcess(), TOKEN_ALL_ACCESS, into))

/** A token whose writes must be allowed both to the user and to one of the identities of the writable paths. */
export function restrictedToken(limits: WriteLimits): bigint {
  const own = ownToken()
  const writers = limits.writable.map((target) => mark(target, GRANT_ACCESS, MODIFY))
  const barred = limits.protected.map((target) => mark(target, DENY_ACCESS, ANY_CHANGE))
  // Without the logon session and Everyone, a process cannot open its desktop or the null device, and does not start.
  const identities = [...writers, ...barred, ...logonSids(own), sid('S-1-1-0')]
  const list = words(...identities.flatMap((identity) => [identity, 0]))
  const flags = DISABLE_MAX_PRIVILEGE | LUA_TOKEN | WRITE_RESTRICTED
  const token = received((into) =>
    win32.createRestrictedToken(own, flags, 0, null, 0, null, identities.length, list, into),
  )

  // The pipes and processes that the program creates must be writable by itself.
  const defaults = informationOf(token, TOKEN_DEFAULT_DACL).readBigInt64LE()
  win32.setTokenInformation(
    token,
    TOKEN_DEFAULT_DACL,
    words(withEntry(defaults, writers[0]!, GRANT_ACCESS, GENERIC_ALL, 0)),
    8,
  )
  return token
}
