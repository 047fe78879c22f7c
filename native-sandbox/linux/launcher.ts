import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import type { SpawnSpec } from '../process/owned.ts'
import { builtHelper } from '../programs.ts'

export type LaunchSpec = SpawnSpec & { tty?: boolean }

let built: string | undefined
export const launcherPath = (): string | undefined =>
  process.platform === 'linux' ? (built ??= builtHelper('bridle-launcher')) : undefined

export function requireLauncher(): string {
  const launcher = launcherPath()
  if (launcher) return launcher
  throw new Error(
    "Bridle's launcher is not built. Install a C compiler (apt install gcc libc6-dev) and run `npm run build`.",
  )
}

/** The kernel's Landlock version, or 0 without Landlock. */
export const landlockAbi = async (): Promise<number> =>
  Number((await promisify(execFile)(requireLauncher(), ['abi'])).stdout)

export const repeated = (flag: string, values: string[]): string[] => values.flatMap((value) => [flag, value])

/** The arguments of `run` in launcher/main.c. */
export function runArguments(spec: LaunchSpec, confinement: string[]): string[] {
  return ['run', ...(spec.tty ? ['-t'] : []), ...(spec.mergeOutput ? ['-m'] : []), ...confinement, '--', ...spec.argv]
}
