import type { Agent } from '#core/agent/agent'
import type { HostNeed, KeptRule, PermissionPair, PermissionPreset, Rule } from './events.ts'
import type { Context } from '#core/kernel/plugin'

export interface Approvals {
  /** What a new session starts with. */
  defaults: PermissionPair
  /** Sets the sandbox mode and the approval policy together. */
  setPreset(agent: Agent, preset: PermissionPreset): void
  /** Those of every project, and of the sessions that are open in this process. */
  rules(): KeptRule[]
  revoke(id: string): void
  /** For all agents, until this process ends. */
  allowInAdvance(rules: Rule[]): void
  /** Adds rules that are kept elsewhere, for as long as the plugin of `ctx` lasts. */
  addRuleSource(ctx: Context, source: (project: string) => Rule[]): void
  /** The words of one plain command. Throws `BAD_RULE` for anything more. */
  prefixOf(command: string): Promise<string[]>
}

declare module '#core/tools/tool' {
  interface PermissionMap {
    host: Omit<HostNeed, 'kind'> & { reason: string }
  }
}

declare module '@deepseek-ai/cordis' {
  interface Context {
    approvals: Approvals
  }
  interface Events {
    /** This process added or revoked a rule. */
    'approvals/rules'(): void
  }
}
