import koffi from 'koffi'

/** Handles, and pointers that only Windows reads, travel as integers. Both supported architectures are 64-bit. */
export type Handle = number | bigint
type Call = (...args: unknown[]) => number

const kernel32 = koffi.load('kernel32.dll')
const advapi32 = koffi.load('advapi32.dll')
const getLastError = kernel32.func('uint32_t GetLastError()') as Call

function bind(library: typeof kernel32, prototype: string, errorOf: (result: number) => number | undefined): Call {
  const call = library.func(prototype) as Call
  return (...args) => {
    const result = call(...args)
    const error = errorOf(result)
    if (error !== undefined) throw new Error(`${/(\w+)\(/.exec(prototype)![1]} failed with Windows error ${error}`)
    return result
  }
}
const zeroFails = (result: number): number | undefined => (result ? undefined : getLastError())
const zeroSucceeds = (result: number): number | undefined => result || undefined
const unchecked = (): undefined => undefined

export const win32 = {
  getCurrentProcess: bind(kernel32, 'intptr_t GetCurrentProcess()', unchecked),
  getStdHandle: bind(kernel32, 'intptr_t GetStdHandle(int32_t)', unchecked),
  setHandleInformation: bind(kernel32, 'int SetHandleInformation(intptr_t, uint32_t, uint32_t)', unchecked),
  openProcess: bind(kernel32, 'intptr_t OpenProcess(uint32_t, int, uint32_t)', zeroFails),
  createJobObject: bind(kernel32, 'intptr_t CreateJobObjectW(void *, void *)', zeroFails),
  setJobInformation: bind(kernel32, 'int SetInformationJobObject(intptr_t, int, void *, uint32_t)', zeroFails),
  queryJobInformation: bind(
    kernel32,
    'int QueryInformationJobObject(intptr_t, int, void *, uint32_t, void *)',
    zeroFails,
  ),
  assignToJob: bind(kernel32, 'int AssignProcessToJobObject(intptr_t, intptr_t)', zeroFails),
  waitForAny: bind(kernel32, 'uint32_t WaitForMultipleObjects(uint32_t, void *, int, uint32_t)', unchecked),
  getExitCode: bind(kernel32, 'int GetExitCodeProcess(intptr_t, void *)', zeroFails),
  openProcessToken: bind(advapi32, 'int OpenProcessToken(intptr_t, uint32_t, void *)', zeroFails),
  getTokenInformation: bind(advapi32, 'int GetTokenInformation(intptr_t, int, intptr_t, uint32_t, void *)', zeroFails),
  setTokenInformation: bind(advapi32, 'int SetTokenInformation(intptr_t, int, void *, uint32_t)', zeroFails),
  localAlloc: bind(kernel32, 'intptr_t LocalAlloc(uint32_t, size_t)', zeroFails),
  copyMemory: bind(kernel32, 'void RtlMoveMemory(void *, intptr_t, size_t)', unchecked),
  sidFromText: bind(advapi32, 'int ConvertStringSidToSidW(str16, void *)', zeroFails),
  createRestrictedToken: bind(
    advapi32,
    'int CreateRestrictedToken(intptr_t, uint32_t, uint32_t, void *, uint32_t, void *, uint32_t, void *, void *)',
    zeroFails,
  ),
  getNamedSecurity: bind(
    advapi32,
    'uint32_t GetNamedSecurityInfoW(str16, int, uint32_t, void *, void *, void *, void *, void *)',
    zeroSucceeds,
  ),
  setNamedSecurity: bind(
    advapi32,
    'uint32_t SetNamedSecurityInfoW(str16, int, uint32_t, void *, void *, intptr_t, void *)',
    zeroSucceeds,
  ),
  setEntriesInAcl: bind(advapi32, 'uint32_t SetEntriesInAclW(uint32_t, void *, intptr_t, void *)', zeroSucceeds),
  getAce: bind(advapi32, 'int GetAce(intptr_t, uint32_t, void *)', zeroFails),
  equalSid: bind(advapi32, 'int EqualSid(intptr_t, intptr_t)', unchecked),
  createProcessAsUser: bind(
    advapi32,
    'int CreateProcessAsUserW(intptr_t, void *, void *, void *, void *, int, uint32_t, void *, void *, void *, void *)',
    zeroFails,
  ),
}

/** A structure made of 64-bit words. Two 32-bit fields in a row share one, the first in its low half. */
export const words = (...values: Handle[]): Buffer => Buffer.from(BigInt64Array.from(values, BigInt).buffer)

/** The handle or pointer that a call writes through its output argument. */
export function received(call: (into: Buffer) => unknown): bigint {
  const into = words(0)
  call(into)
  return into.readBigInt64LE()
}

export function readMemory(address: Handle, size: number): Buffer {
  const copy = Buffer.alloc(size)
  win32.copyMemory(copy, address, size)
  return copy
}
