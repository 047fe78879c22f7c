import { readFileSync } from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { parse } from 'yaml'
import { startE2b } from './e2b/service.ts'
import { testHarness } from './harness.ts'
import { findOnPath, ROOT } from './programs.ts'

export const CAN_STAND_IN = process.platform === 'linux' && os.tmpdir() === '/tmp' && !!findOnPath('bwrap')

export const E2B_PATCH: object[] = parse(readFileSync(path.join(ROOT, 'resources/patches/e2b.yml'), 'utf8'))

/** The harness under the shipped E2B patch, against the stand-in. */
export async function e2bHarness(options: Parameters<typeof testHarness>[0] = {}) {
  const e2b = await startE2b()
  const patch = [...E2B_PATCH, ...(options.patch ?? [])]
  return { e2b, ...(await testHarness({ ...options, patch, env: { ...e2b.env, ...options.env } })) }
}

/** Where agents can work. A test that runs in each is part of the providers' contract. */
export const WORLDS = [
  { name: 'on this machine', isLocal: true, testHarness },
  ...(CAN_STAND_IN ? [{ name: 'at E2B', isLocal: false, testHarness: e2bHarness }] : []),
]
