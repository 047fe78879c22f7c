import fs from 'node:fs'
import path from 'node:path'
import type { Backend, Cell } from '../backend.ts'
import { enforced } from '../enforcement.ts'
import { withJavaTemp } from '../environment.ts'
import { entryAt, isInside } from '../paths.ts'
import { protectedRules, writablePaths, type SandboxPolicy } from '../policy.ts'
import { spawnSupervised } from '../process/supervised.ts'
import { landlockAbi, repeated, requireLauncher, runArguments, type LaunchSpec } from './launcher.ts'

/** Before version 3 (Linux 6.2), Landlock lets any file be truncated. */
const OLDEST_ABI = 3
/** The rest of /dev holds disks and the user's other terminals. */
const DEVICES = ['null', 'zero', 'full', 'random', 'urandom', 'tty'].map((name) => `/dev/${name}`)

/** Landlock can only allow, so a folder with something hidden in it is allowed entry by entry. */
function allowedAround(target: string, hidden: string[]): string[] {
  const beneath = hidden.filter((inner) => isInside(target, inner))
  if (beneath.length === 0) return [target]
  if (beneath.includes(target)) return []
  try {
    return fs.readdirSync(target).flatMap((name) => allowedAround(path.join(target, name), beneath))
  } catch {
    return []
  }
}

function readablePaths(policy: SandboxPolicy): string[] {
  const hidden = [
    '/dev',
    ...policy.rules.filter((rule) => rule.access === 'none' && entryAt(rule.path)).map((rule) => rule.path),
  ]
  return [...new Set(policy.rules.flatMap((rule) => (rule.access === 'none' ? [] : allowedAround(rule.path, hidden))))]
}

function openCell(abi: number): Cell {
  let listeners: string | undefined
  function commandLine(policy: SandboxPolicy, spec: LaunchSpec): string[] {
    listeners ??= fs.mkdtempSync(path.join(policy.outputDir, 'listeners-'))
    const confinement = [
      '-L',
      `-a${abi}`,
      ...(policy.network ? [] : ['-l', listeners]),
      ...repeated('-r', [...readablePaths(policy), ...DEVICES]),
      ...repeated('-w', [...writablePaths(policy), ...DEVICES]),
    ]
    return [requireLauncher(), ...runArguments(spec, confinement)]
  }
  return {
    spawn: (policy, spec) => spawnSupervised({ ...withJavaTemp(policy, spec), argv: commandLine(policy, spec) }),
    terminal: async (policy, program) => ({
      ...withJavaTemp(policy, program),
      argv: commandLine(policy, { ...program, tty: true }),
    }),
    async close() {
      if (listeners) await fs.promises.rm(listeners, { recursive: true, force: true })
    },
  }
}

/** For machines where bwrap cannot run. `newestAbi` imitates an older kernel. */
export async function landlockBackend(newestAbi = Infinity): Promise<Backend> {
  const abi = Math.min(await landlockAbi(), newestAbi)
  if (abi < OLDEST_ABI) throw new Error('It needs Linux 6.2 or later with Landlock turned on.')
  return {
    name: 'landlock',
    enforcement: {
      writes: enforced('Landlock refuses other writes, and the launcher refuses chmod outside.'),
      protectedFiles: { level: 'checked', note: 'A command can change them. Bridle then puts them back.' },
      reads: enforced('Their contents cannot be read, but the names in a hidden folder can be listed.'),
      network: enforced("TCP reaches only the agent's own servers, on loopback. There is no UDP."),
      sockets: enforced('The launcher checks each connection.'),
      processes:
        abi >= 6
          ? enforced('The launcher reaps every descendant, and a command can signal only its own processes.')
          : {
              level: 'partial',
              note: 'Before Linux 6.12 a command can signal your other processes, its launcher included.',
            },
    },
    openCell: () => openCell(abi),
    protects: () => false,
    gap(policy) {
      const exposed = protectedRules(policy).find((rule) => rule.access === 'none' && entryAt(rule.path))
      return exposed && `Landlock alone cannot keep ${exposed.path} hidden, because a command could rename it.`
    },
  }
}
