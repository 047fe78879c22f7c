import type {} from '#core/session/events'

export const PROGRAMS = { bridle: 'Bridle', dsh: 'DSH', pi: 'pi', 'claude-code': 'Claude Code', codex: 'Codex' }

/** A program whose logs can be imported. */
export type Program = keyof typeof PROGRAMS

declare module '#core/session/events' {
  interface SessionEventMap {
    /** Ends what came from a file. `folder` is where the session worked before, if that was somewhere else. */
    'session/imported': { program: Program; folder?: string }
    /** An imported event that must have no effect here, such as a grant. `json` is its data, unchecked, to be shown. */
    'import/inert': { type: string; json: string }
  }
}
