import type {} from '#core/session/events'

export const HOOK_OUTCOMES = {
  said: 'said',
  context: 'added context',
  allowed: 'allowed the call',
  asked: 'asked for approval',
  changed: 'changed the call',
  blocked: 'blocked it',
  objected: 'objected',
  stopped: 'stopped the turn',
  failed: 'failed',
  skipped: 'was left out',
}

export interface HookRun {
  /** As its format names it, such as `PreToolUse`. */
  event: string
  command: string
  outcome: keyof typeof HOOK_OUTCOMES
  text: string
}

declare module '#core/session/events' {
  interface SessionEventMap {
    /** A hook had an effect, or something to say. What the model is to see of it is in a message or a result. */
    'hook/ran': HookRun
  }
}

export const describeHook = ({ event, outcome }: HookRun): string =>
  `${event ? `${event} hook` : 'A hook'} ${HOOK_OUTCOMES[outcome]}`
