import { rename } from '#capabilities/titles/rename'
import type { Agent } from '#core/agent/agent'
import { inbox } from '#core/agent/inbox'
import { BridleError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { textBlocks, userMessage, type ModelRef } from '#core/llm/messages'
import { editableMessage, stepAround } from './steps.ts'

export interface StepFork {
  id: string
  /** Any event of the step. */
  seq: number
  model?: ModelRef
  /** Takes the place of the step's message. In a step that has none, it is added. */
  text?: string
}

/** Copies a session up to a step, and has the copy take that step anew. */
export async function forkAtStep({ agents, sessions }: Context, { id, seq, model, text }: StepFork): Promise<Agent> {
  const header = sessions.header(id)
  const events = sessions.read(id)
  const step = stepAround(events, seq)
  if (!step[0]) throw new BridleError('NO_STEP', 'There is no step there to fork from.')
  const before = events.slice(0, step[0].seq)

  // Context and mentioned files come again by themselves, so only what was sent to the agent is sent again.
  const edited = editableMessage(step)
  const queued = new Set(before.reduce(inbox.apply, inbox.init(header)).map(({ message }) => message.id))
  const messages = step.flatMap(({ type, data }) => {
    if (type !== 'user/message' || !(queued.has(data.message.id) || data.message.source === 'person')) return []
    if (data.message !== edited || !text) return data.message
    return userMessage([...textBlocks(text), ...edited.content.filter(({ attachment }) => attachment)])
  })
  if (text && !edited) messages.push(userMessage(text))

  const boundary = before.findLast(({ type }) => type === 'turn/start' || type === 'step/end')
  const fork = sessions.fork(id, boundary?.type === 'turn/start' ? boundary.seq : before.length)
  if (model) fork.append('model/selected', { model })
  rename(fork, `Fork: ${fork.summary.title || sessions.summary(id).title}`)
  fork.close()
  const agent = await agents.resume(fork.id)
  for (const message of messages) agent.steer(message)
  agent.wake()
  return agent
}
