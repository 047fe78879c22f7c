// What a machine enforces, as `bridle doctor` and the window show it. Nothing here may import Node.

export const BACKEND_TITLES = {
  bwrap: 'bubblewrap',
  landlock: 'Landlock alone',
  seatbelt: 'Seatbelt',
  windows: 'a restricted token',
}
export type BackendName = keyof typeof BACKEND_TITLES

const PROMISES = {
  writes: 'Writes stay in the project',
  protectedFiles: "Git's hooks and config, and agent configuration, cannot be changed",
  reads: "Credentials and Bridle's keys and logs cannot be read",
  network: 'No outside network',
  sockets: 'No outside Unix sockets',
  processes: 'No process outlives Bridle',
}

export interface Protection {
  /** `checked` is made good after the fact, and `asks` is left to the person. */
  level: 'enforced' | 'checked' | 'asks' | 'partial'
  note: string
}

export type Enforcement = Record<keyof typeof PROMISES, Protection>

export interface Rejection {
  backend: BackendName
  reason: string
  /** How to make it work, and the shell commands that do so. */
  advice?: { text: string; commands?: string }
}

export interface SandboxStatus {
  /** Absent if no backend passed its probe: then only `danger-full-access` runs commands. */
  backend?: { name: BackendName; enforcement: Enforcement }
  rejected: Rejection[]
}

export const enforced = (note: string): Protection => ({ level: 'enforced', note })

export const listPromises = (enforcement: Enforcement): (Protection & { promise: string })[] =>
  Object.entries(PROMISES).map(([key, promise]) => ({ promise, ...enforcement[key as keyof Enforcement] }))
