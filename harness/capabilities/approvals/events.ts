import { latest, type Projection } from '#core/session/events'
import type { CardKind } from '#core/tools/cards'
import type { Grant, SandboxMode } from '#native-sandbox/grants'

/** `always` also asks before each command and change. `never` refuses whatever would have to be asked. */
export const APPROVAL_POLICIES = ['on-request', 'always', 'never'] as const
export type ApprovalPolicy = (typeof APPROVAL_POLICIES)[number]

export interface PermissionPair {
  mode: SandboxMode
  policy: ApprovalPolicy
}

export const PERMISSION_PRESETS = {
  'read-only': { mode: 'read-only', policy: 'on-request' },
  careful: { mode: 'workspace-write', policy: 'always' },
  standard: { mode: 'workspace-write', policy: 'on-request' },
  unattended: { mode: 'workspace-write', policy: 'never' },
  'full-access': { mode: 'danger-full-access', policy: 'on-request' },
} as const satisfies Record<string, PermissionPair>
export type PermissionPreset = keyof typeof PERMISSION_PRESETS
export const PERMISSION_PRESET_NAMES = Object.keys(PERMISSION_PRESETS) as PermissionPreset[]

/** Leave for a web tool to reach one origin, as in `https://example.com`. It gives commands nothing. */
export interface HostNeed {
  kind: 'host'
  origin: string
  /** Even at an address on this machine or its local network. */
  private?: true
}

/** A widening of the sandbox, or leave to reach a host or to make a call at all. */
export type Need = Grant | HostNeed | { kind: 'call'; reason?: string }

/** Meets one need in advance. With no `tool`, it widens the sandbox for everything that the agent does. */
export interface Rule {
  need: Need
  tool?: string
  /** Only commands that start with these words. */
  prefix?: string[]
  /** Only this very script, in this folder (relative to the project). */
  exact?: { script: string; cwd: string }
}

/** A rule as it is listed. It belongs to a session if it has `sessionId`, and otherwise to the project. */
export interface KeptRule {
  id: string
  rule: Rule
  project: string
  sessionId?: string
}

export interface ApprovalDetails {
  callId: string
  tool: string
  card: CardKind
  /** For a command, all of it. */
  title: string
  input: unknown
  needs: (Need & { reason: string })[]
  /** What allowing it for the session or the project would add. If empty, it can be allowed only once. */
  rules: Rule[]
}

export type ApprovalAnswer = { allow: 'once' | 'session' | 'project' } | { allow: false; comment?: string }

export interface Decided {
  callId: string
  needs: ApprovalDetails['needs']
  allowed: boolean
  by: 'person' | 'rule' | 'policy' | 'no-one' | 'stop'
  scope?: 'once' | 'session' | 'project'
  comment?: string
  /** Those that allowed it, or that the person added. */
  rules?: Rule[]
}

declare module '#capabilities/person/requests' {
  interface RequestMap {
    approval: { details: ApprovalDetails; answer: ApprovalAnswer }
  }
}

declare module '#core/session/events' {
  interface SessionEventMap {
    'approval/policy': { policy: ApprovalPolicy }
    'approval/decided': Decided
    /** In the topmost session of a tree, for all of it. */
    'approval/rule-added': { id: string; rule: Rule }
    'approval/rule-revoked': { id: string }
  }
}

export const loggedPolicy = latest('approval/policy')

export const sessionRules: Projection<Map<string, Rule>> = {
  init: () => new Map(),
  apply(rules, event) {
    if (event.type === 'approval/rule-added') rules.set(event.data.id, event.data.rule)
    if (event.type === 'approval/rule-revoked') rules.delete(event.data.id)
    return rules
  },
}
