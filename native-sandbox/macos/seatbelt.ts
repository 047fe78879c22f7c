import type { Backend } from '../backend.ts'
import { enforced } from '../enforcement.ts'
import { withJavaTemp } from '../environment.ts'
import type { SandboxPolicy } from '../policy.ts'
import { spawnGrouped } from '../process/grouped.ts'
import type { Program } from '../process/owned.ts'
import { seatbeltArguments } from './profile.ts'

function confined<P extends Program>(policy: SandboxPolicy, program: P, tty: boolean): P {
  return {
    ...withJavaTemp(policy, program),
    argv: ['/usr/bin/sandbox-exec', ...seatbeltArguments(policy, tty), '--', ...program.argv],
  }
}

export const seatbeltBackend = (): Backend => ({
  name: 'seatbelt',
  enforcement: {
    writes: enforced('The Seatbelt profile denies all that it does not name.'),
    protectedFiles: enforced('The profile denies changing, creating or moving them.'),
    reads: enforced('The profile denies reading them.'),
    network: {
      level: 'partial',
      note: 'Other machines are out of reach, but servers on this Mac are not: macOS has one loopback.',
    },
    sockets: enforced('Only sockets in writable folders can be reached.'),
    processes: {
      level: 'partial',
      note: 'A process survives if it both leaves its process group and clears its environment.',
    },
  },
  openCell: () => ({
    spawn: (policy, spec) => spawnGrouped(confined(policy, spec, false)),
    terminal: async (policy, program) => confined(policy, program, true),
    close: async () => {},
  }),
  protects: () => true,
})
