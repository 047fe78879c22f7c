import type { Script, ScriptedReply, WireRequest } from './scripted-model.ts'

export type Line = ScriptedReply | ((request: WireRequest) => ScriptedReply | Promise<ScriptedReply>)

/** A reply that never ends. */
export const endless: ScriptedReply = { text: 'Working on it', hold: new Promise(() => {}) }

/**
 * A script for several agents at once. An agent plays the part whose name starts the latest message that names one,
 * and says one line for each request from there on.
 */
export function cast(parts: Record<string, Line[]>): Script {
  const partOf = ({ role, content }: WireRequest['messages'][number]) =>
    role === 'user' ? Object.keys(parts).find((name) => content.startsWith(name)) : undefined
  return (request) => {
    const cue = request.messages.findLastIndex(partOf)
    const said = request.messages.slice(cue).filter(({ role }) => role === 'assistant').length
    const line = cue < 0 ? undefined : parts[partOf(request.messages[cue]!)!]![said]
    if (!line) return { status: 400, body: { error: { message: 'This part has no more lines.' } } }
    return typeof line === 'function' ? line(request) : line
  }
}
