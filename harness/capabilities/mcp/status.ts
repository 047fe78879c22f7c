export interface ServerStatus {
  name: string
  /** The command or address as it was written, so without the values of variables. */
  target: string
  file: string
  state: 'off' | 'untrusted' | 'stopped' | 'starting' | 'connected' | 'signed-out' | 'failed'
  error?: string
  /** The end of its standard error, for the person alone. */
  log?: string
  /** Variables that are not set, and tools that are left out. */
  warnings: string[]
  tools: string[]
  prompts: number
  isSignedIn: boolean
  /** The page at which a sign-in is waiting. */
  signInUrl?: string
}

export const STATE_LABELS: Record<ServerStatus['state'], string> = {
  off: 'Disabled',
  untrusted: 'Project not trusted',
  stopped: 'Not started',
  starting: 'Starting',
  connected: 'Connected',
  'signed-out': 'Needs sign-in',
  failed: 'Failed',
}

export function describeServer({ name, state, tools, error, warnings, log }: ServerStatus): string {
  const count = state === 'connected' ? `, ${tools.length} tools` : ''
  const details = [error ?? [], warnings, log?.split('\n') ?? []].flat()
  return [`${name}: ${STATE_LABELS[state]}${count}`, ...details].join('\n  ')
}
