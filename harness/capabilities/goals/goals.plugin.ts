import * as z from 'zod/mini'
import { inbox } from '#core/agent/inbox'
import type { Agent } from '#core/agent/agent'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { userMessage } from '#core/llm/messages'
import type { Projection } from '#core/session/events'
import type { Session } from '#core/session/session'
import { goalState, type Goal, type GoalStatus } from './events.ts'
import type { GoalChange, Goals } from './goals.ts'

const MAX_IDLE_ROUNDS = 3
const STATUS_AFTER = { pause: 'paused', complete: 'complete', block: 'blocked' } as const

const GO_ON =
  'Keep working towards your goal. Once you have checked that it is met, call goal with action "complete". ' +
  'If you cannot go on without the person, call it with "block".'

/** Rounds in a row in which the agent only talked. */
const idleRounds: Projection<number> = {
  init: () => 0,
  apply: (count, { type }) =>
    type === 'tool/call' || type === 'goal/changed' ? 0 : count + Number(type === 'goal/round'),
}

function write(session: Session, goal: Goal | undefined): void {
  session.append('goal/changed', { revision: session.project(goalState).revision + 1, goal })
  for (const { message } of session.project(inbox)) {
    if (message.source === 'goal') session.append('inbox/dropped', { id: message.id })
  }
}

function halt(session: Session, status: GoalStatus, note: string): void {
  const { goal } = session.project(goalState)
  if (goal?.status === 'active') write(session, { ...goal, status, note })
}

/** Queues another turn for an active goal, unless something else is about to give the agent one. */
function nextRound(agent: Agent): void {
  const { session } = agent
  const { goal } = session.project(goalState)
  if (goal?.status !== 'active' || agent.expecting) return
  if (agent.inbox.some(({ delivery }) => delivery !== 'inject')) return agent.wake()
  if (goal.round >= goal.maxRounds) return halt(session, 'exhausted', `It has used all ${goal.maxRounds} rounds.`)
  if (session.project(idleRounds) >= MAX_IDLE_ROUNDS) {
    return halt(session, 'blocked', `The agent did nothing for ${MAX_IDLE_ROUNDS} rounds.`)
  }
  const round = goal.round + 1
  const count = `Round ${round} of ${goal.maxRounds}`
  const label = `${count}: ${goal.objective.slice(0, 200).toWellFormed()}`
  session.append('goal/round', { round })
  agent.followup(userMessage(`${count}. ${GO_ON}`, { source: 'goal', label }))
}

function changed(goal: Goal | undefined, change: GoalChange, rounds: number): Goal | undefined {
  if (change.action === 'set') {
    return { objective: change.objective, status: 'active', round: 0, maxRounds: change.maxRounds ?? rounds }
  }
  if (!goal) throw new BridleError('NO_GOAL', 'This session has no goal.')
  if (change.action === 'clear') return undefined
  if (change.action !== 'resume') return { ...goal, status: STATUS_AFTER[change.action], note: change.note }
  const maxRounds = goal.round < goal.maxRounds ? goal.maxRounds : goal.round + rounds
  return { ...goal, status: 'active', note: undefined, maxRounds }
}

export default definePlugin({
  inject: ['sessions'],
  config: z.strictObject({ rounds: z._default(z.int().check(z.positive()), 20) }),
  apply(ctx, { rounds }) {
    ctx.sessions.define(ctx, ['goal/changed', 'goal/round'])
    ctx.on('session/opened', (session) => halt(session, 'paused', 'Bridle was closed.'))
    ctx.on('agent/cancelled', ({ session }) => halt(session, 'paused', 'The agent was stopped.'))
    ctx.on('agent/turn-stopping', nextRound)
    ctx.on('agent/status', ({ busy, session }) => {
      if (!busy && session.summary.status === 'failed') halt(session, 'paused', 'The turn failed.')
    })

    ctx.provide('goals', {
      change(agent, revision, change) {
        const { session } = agent
        const before = session.project(goalState)
        if (session.header.parentId) throw new BridleError('NO_GOAL', 'A subagent has a task, and cannot have a goal.')
        if (revision !== before.revision) {
          throw new BridleError('GOAL_CHANGED', 'The goal has changed since you saw it. Look at it again first.')
        }
        write(session, changed(before.goal, change, rounds))
        if (!agent.busy) nextRound(agent)
        return session.project(goalState)
      },
    } satisfies Goals)
  },
})
