export interface GitStatus {
  /** Absent on a detached HEAD. */
  branch?: string
  /** The files that differ from HEAD, relative to the agent's folder. */
  paths: string[]
}
