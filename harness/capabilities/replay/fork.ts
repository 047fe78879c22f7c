import { rename } from '#capabilities/titles/rename'
import type { Agent } from '#core/agent/agent'
import { inbox } from '#core/agent/inbox'
import { BridleError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { textBlocks, userMessage, type ModelRef } from '#core/llm/messages'
import type { SessionEvent, WorktreeRef } from '#core/session/events'
import { isAttempt } from './requests.ts'
import { editableMessage, stepAround } from './steps.ts'

export interface StepFork {
  id: string
  /** Any event of the step. */
  seq: number
  model?: ModelRef
  /** Takes the place of the step's message. In a step that has none, it is added. */
  text?: string
  /** In a worktree of its own, with the files as they were before the step. */
  isolated?: boolean
}

/** What a command changed is logged once it has been found, which may be well into the next step. */
function filesSettledAt(events: SessionEvent[], step: SessionEvent[]): number {
  const start = step[0]!.seq
  const earlier = new Set(events.slice(0, start).flatMap(({ type, data }) => (type === 'tool/call' ? data.callId : [])))
  const late = step.findLast(({ type, data }) => type === 'files/changed' && earlier.has(data.callId ?? ''))
  return Math.max((late?.seq ?? 0) + 1, step.find(isAttempt)?.seq ?? start)
}

/** Copies a session up to a step, and has the copy take that step anew. */
export async function forkAtStep(ctx: Context, { id, seq, model, text, isolated }: StepFork): Promise<Agent> {
  const { agents, sessions } = ctx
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
  const length = boundary?.type === 'turn/start' ? boundary.seq : before.length
  const title = `Fork: ${sessions.summary(id).title}`

  async function start(worktree?: WorktreeRef): Promise<Agent> {
    if (worktree) await ctx.checkpoints.writeOut(id, filesSettledAt(events, step), worktree.cwd)
    const fork = sessions.fork(id, length, worktree && { worktree })
    if (model) fork.append('model/selected', { model })
    rename(fork, title)
    fork.close()
    return agents.resume(fork.id)
  }
  const agent = await (isolated ? ctx.worktrees.create({ project: header.cwd, title }, start) : start())
  for (const message of messages) agent.steer(message)
  agent.wake()
  return agent
}
