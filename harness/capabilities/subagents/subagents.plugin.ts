import * as z from 'zod/mini'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import type { Session } from '#core/session/session'
import { children } from './events.ts'
import { notice } from './report.ts'
import { Supervisor } from './supervisor.ts'
import { TurnSlots } from './turn-slots.ts'

const limit = (value: number): z.ZodMiniDefault<z.ZodMiniInt> => z._default(z.int().check(z.positive()), value)

const ROLE =
  'You are a subagent. Do only the task that your parent agent gives you next; any conversation before it is background. ' +
  'Your last message is all that the parent will see, so make it a complete report, and say plainly what you could not do.'

/** Settles the children that the last process left working. The parent hears of it with its next step. */
function closeLeftovers(session: Session): void {
  for (const { id, name, end } of session.project(children)) {
    if (end) continue
    session.append('subagent/settled', { id, outcome: 'interrupted' })
    session.append('inbox/queued', { delivery: 'inject', message: notice(name, { outcome: 'interrupted', text: '' }) })
  }
}

export default definePlugin({
  inject: ['agents', 'sessions', 'prompt', 'jobs', 'worktrees'],
  config: z.strictObject({ maxDepth: limit(3), maxRunning: limit(12), maxUnsettled: limit(256) }),
  apply(ctx, { maxRunning, ...limits }) {
    const { agents } = ctx
    const supervisor = new Supervisor(ctx, limits)
    const slots = new TurnSlots(maxRunning)
    ctx.sessions.define(ctx, ['subagent/started', 'subagent/settled'])
    ctx.prompt.context(ctx, 'subagent', ({ id, session }) =>
      // Keyed by agent, so that a fork of a subagent is told again.
      session.header.parentId ? [{ key: `subagent:${id}`, label: 'Working as a subagent', text: ROLE }] : [],
    )

    ctx.on('session/opened', closeLeftovers)
    ctx.on('agent/created', async ({ session }) => {
      const { parentId } = session.header
      if (!parentId) return
      // It would outlive the parent, whose mode and approval policy hold it. To wait could deadlock with the parent's call.
      if ((agents.get(parentId) ?? (await agents.resume(parentId))).disposal)
        throw new BridleError('SESSION_BUSY', 'Its parent is closing. Try again in a moment.')
    })
    ctx.on('agent/pre-step', async ({ agent, signal, opensTurn }) => {
      if (!opensTurn || !agent.session.header.parentId) return
      supervisor.adopt(agent)
      const lineage = agents.lineage(agent)
      // Each level of a tree has its own slots: a parent waits only for deeper agents, so none can deadlock.
      await slots.acquire(agent, `${lineage[0].id} ${lineage.length}`, signal)
      signal.throwIfAborted()
    })
    ctx.on('agent/status', (agent) => {
      if (!agent.busy) slots.release(agent)
    })
    ctx.on('agent/turn-stopping', (agent) => supervisor.runOf(agent)?.checkAnswer())
    ctx.on('agent/cancelled', (agent) => supervisor.liveChildren(agent).forEach((child) => child.cancel()))
    ctx.on('agent/disposing', (agent) => supervisor.disposeChildren(agent))
    ctx.provide('subagents', supervisor)
  },
})
