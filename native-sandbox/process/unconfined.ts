import { launcherPath, runArguments } from '../linux/launcher.ts'
import { spawnInJob } from '../windows/job.ts'
import { spawnGrouped } from './grouped.ts'
import type { OwnedProcess, Program, SpawnSpec } from './owned.ts'
import { spawnSupervised } from './supervised.ts'

/** Starts a program with all of the user's rights, in a tree that Bridle owns. */
export function spawnUnconfined(spec: SpawnSpec): Promise<OwnedProcess> {
  if (process.platform === 'win32') return spawnInJob(spec)
  const launcher = launcherPath()
  return launcher ? spawnSupervised({ ...spec, argv: [launcher, ...runArguments(spec, [])] }) : spawnGrouped(spec)
}

/** What a pseudo-terminal must run so that the program's whole tree ends when the terminal closes. */
export function unconfinedTerminal(program: Program): Program {
  const launcher = launcherPath()
  return launcher ? { ...program, argv: [launcher, ...runArguments({ ...program, tty: true }, [])] } : program
}
