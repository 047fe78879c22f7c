// The words that a window also uses, so nothing here may import Node.

/** From the narrowest to the widest. */
export const SANDBOX_MODES = ['read-only', 'workspace-write', 'danger-full-access'] as const
export type SandboxMode = (typeof SANDBOX_MODES)[number]

/** One widening of a policy. A path is absolute and covers what is beneath it. */
export type Grant = { kind: 'network' } | { kind: 'path'; path: string; access: 'read' | 'write' }
