import fs from 'node:fs/promises'
import os from 'node:os'
import path from 'node:path'
import { text } from 'node:stream/consumers'
import type { Backend } from './backend.ts'
import type { BackendName, Rejection } from './enforcement.ts'
import { bwrapAdvice, bwrapBackend } from './linux/bwrap.ts'
import { landlockBackend } from './linux/landlock.ts'
import { seatbeltBackend } from './macos/seatbelt.ts'
import type { SandboxPolicy } from './policy.ts'
import { windowsBackend } from './windows/restricted.ts'

const PROBE_TIMEOUT_MS = 20_000

const BACKENDS: Record<
  BackendName,
  { platform: NodeJS.Platform; create(): Backend | Promise<Backend>; advice?(): Rejection['advice'] }
> = {
  bwrap: { platform: 'linux', create: bwrapBackend, advice: bwrapAdvice },
  landlock: { platform: 'linux', create: landlockBackend },
  seatbelt: { platform: 'darwin', create: seatbeltBackend },
  windows: { platform: 'win32', create: windowsBackend },
}

/** Throws unless a confined command can write a file in its workspace and fails to write one beside it. */
export async function probe(backend: Backend): Promise<void> {
  const root = await fs.realpath(await fs.mkdtemp(path.join(os.tmpdir(), 'bridle-probe-')))
  const workspace = path.join(root, 'workspace')
  await fs.mkdir(workspace)
  const rules: SandboxPolicy['rules'] = [
    { path: path.parse(root).root, access: 'read', reason: '' },
    { path: workspace, access: 'write', reason: '' },
  ]
  const tempDir = path.join(workspace, 'temp')
  await fs.mkdir(tempDir)
  const policy: SandboxPolicy = {
    mode: 'workspace-write',
    workspace,
    rules,
    network: false,
    tempDir,
    cacheDir: tempDir,
    outputDir: root,
  }
  const argv =
    process.platform === 'win32'
      ? [process.env.ComSpec ?? 'cmd.exe', '/d', '/c', '(echo x>..\\outside) & (echo x>inside)']
      : ['/bin/sh', '-c', 'echo x > ../outside; echo x > inside']
  const cell = backend.openCell()
  try {
    const command = await cell.spawn(policy, {
      argv,
      cwd: workspace,
      env: { SystemRoot: process.env.SystemRoot },
      mergeOutput: true,
    })
    const timer = setTimeout(() => void command.kill(), PROBE_TIMEOUT_MS)
    command.stderr.resume()
    const output = await text(command.stdout)
    await command.ended
    clearTimeout(timer)
    if ((await fs.readdir(root)).includes('outside'))
      throw new Error('A test write outside the workspace was not denied.')
    if (!(await fs.readdir(workspace)).includes('inside'))
      throw new Error(`A test command could not write its workspace. ${output}`.trim())
  } finally {
    await cell.close()
    await fs.rm(root, { recursive: true, force: true, maxRetries: 3 })
  }
}

/** The strongest backend that passes the probe, and why each stronger one did not. */
export async function chooseBackend(only?: BackendName): Promise<{ backend?: Backend; rejected: Rejection[] }> {
  const rejected: Rejection[] = []
  for (const name of Object.keys(BACKENDS) as BackendName[]) {
    if (only ? name !== only : BACKENDS[name].platform !== process.platform) continue
    try {
      const backend = await BACKENDS[name].create()
      await probe(backend)
      return { backend, rejected }
    } catch (error) {
      rejected.push({ backend: name, reason: (error as Error).message, advice: BACKENDS[name].advice?.() })
    }
  }
  return { rejected }
}
