export interface TrustStatus {
  project: string
  /** `changed`: it was trusted, but its configuration is no longer what the person saw. */
  state: 'untrusted' | 'trusted' | 'changed'
  /** The files that would run outside the sandbox, relative to the project. */
  files: string[]
  /** Stands for their contents. */
  digest: string
}
