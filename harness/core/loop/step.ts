import type { Agent } from '../agent/agent.ts'
import { dueMessages } from '../agent/inbox.ts'
import type { UserMessage } from '../llm/messages.ts'

export const isSteered = (agent: Agent): boolean => agent.inbox.some(({ delivery }) => delivery === 'steer')

/**
 * The messages of the next step, once plugins have seen them. That can take minutes, as in a compaction, and a message
 * may be taken back or refused meanwhile. Nothing, if that leaves the model nothing to answer.
 */
export async function gatherStep(
  agent: Agent,
  signal: AbortSignal,
  opensTurn: boolean,
): Promise<UserMessage[] | undefined> {
  for (;;) {
    const due = dueMessages(agent.inbox, opensTurn)
    const step = { agent, signal, opensTurn, messages: [...due] }
    await agent.scope.serial('agent/pre-step', step)
    signal.throwIfAborted()
    const queued = new Map(agent.inbox.map(({ message, delivery }) => [message, delivery]))
    if (due.some((message) => !queued.has(message) && step.messages.includes(message))) continue
    const hasMail = due.some((message) => (queued.get(message) ?? 'inject') !== 'inject')
    return hasMail || agent.owesReply ? step.messages : undefined
  }
}
