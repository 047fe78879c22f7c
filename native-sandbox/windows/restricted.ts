import type { Backend } from '../backend.ts'
import { enforced, type Protection } from '../enforcement.ts'
import { entryAt } from '../paths.ts'
import { protectedRules, writablePaths, type SandboxPolicy } from '../policy.ts'
import { jobProgram, spawnInJob, type WriteLimits } from './job.ts'

const ASKS: Protection = {
  level: 'asks',
  note: 'Windows does not confine this, so a command asks unless a rule allows it.',
}

const limitsOf = (policy: SandboxPolicy): WriteLimits => ({
  writable: writablePaths(policy).filter(entryAt),
  protected: protectedRules(policy)
    .map((rule) => rule.path)
    .filter(entryAt),
})

export const windowsBackend = (): Backend => ({
  name: 'windows',
  enforcement: {
    writes: {
      level: 'partial',
      note: 'A restricted token refuses other writes, except in folders that everyone may write.',
    },
    protectedFiles: {
      level: 'checked',
      note: 'The token cannot change them, and Bridle moves away any that a command creates.',
    },
    reads: ASKS,
    network: ASKS,
    sockets: ASKS,
    processes: enforced('A job object holds every descendant.'),
  },
  openCell: () => ({
    spawn: (policy, spec) => spawnInJob(spec, limitsOf(policy)),
    terminal: async (policy, program) => jobProgram(program, { limits: limitsOf(policy), tty: true }),
    close: async () => {},
  }),
  protects: () => false,
  gap: () => 'On Windows a command can read any of your files and use the network.',
})
