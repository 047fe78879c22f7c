import type { Context } from '#core/kernel/plugin'
import type { TrustStatus } from './status.ts'

/** Whether what comes with a project may run outside the sandbox. Trust is for one folder, as it was when given. */
export interface Trust {
  /** Names a file or folder of projects that can make Bridle run something. Call it from a plugin of every profile. */
  covers(ctx: Context, relativePath: string): void
  /** Reads the covered files, so ask just before loading one. */
  status(project: string): TrustStatus
  /** `digest` is from the status that the person saw. Throws `TRUST_CHANGED` if the files differ by now. */
  grant(project: string, digest: string): void
  /** Until this process ends, whatever the files hold. */
  grantForNow(project: string): void
  revoke(project: string): void
  /** The projects that have been trusted. */
  list(): string[]
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    trust: Trust
  }
  interface Events {
    'trust/changed'(project: string): void
  }
}
