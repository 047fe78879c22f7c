import * as z from 'zod/mini'
import type {} from '#capabilities/commands/commands'
import type { Agent } from '#core/agent/agent'
import { BridleError, describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { textOf } from '#core/llm/messages'
import type { Session } from '#core/session/session'
import { stuck, type CompactionRequest } from './compaction.ts'
import { compactionLock, type CompactionEnd } from './events.ts'
import { meter, usedTokens } from './meter.ts'
import { compactionPoint, sum, tokensOf } from './tokens.ts'

const MAX_OVERFLOWS_IN_A_STEP = 4
/** After a failure near the limit, the context must grow by this much before the next try. */
const RETRY_GROWTH = 1.05

const sizeOf = (session: Session): number => usedTokens(session.project(meter))

export default definePlugin({
  inject: ['commands', 'compactor', 'llm', 'prompt', 'sessions'],
  config: z.strictObject({ auto: z._default(z.boolean(), true) }),
  apply(ctx, { auto }) {
    const { commands, compactor, llm, prompt, sessions } = ctx
    sessions.define(ctx, ['compaction/start', 'compaction/end'], { ignorable: true })
    const failedAt = new WeakMap<Agent, number>()
    const overflows = new WeakMap<Agent, number>()

    const pointOf = async ({ session }: Agent): Promise<number> =>
      compactionPoint(await llm.model(session.summary.model ?? llm.defaultModel()))

    async function compact(request: Omit<CompactionRequest, 'room'>): Promise<CompactionEnd> {
      const { agent, reason, signal } = request
      const { session } = agent
      const { parts, scale } = session.project(meter)
      const room = (await pointOf(agent)) / scale - parts.system - parts.tools
      if (session.project(compactionLock)) throw new BridleError('AGENT_BUSY', 'A compaction is already running.')
      const before = sizeOf(session)
      const end: CompactionEnd = { before, after: before }
      session.append('compaction/start', { reason, before })
      try {
        session.commit()
        const edits = await compactor.shorten({ ...request, room })
        signal.throwIfAborted()
        // Stored in one transaction with the end, so a crash leaves the old surface or the new one.
        session.append('surface/replace', { reason: 'compaction', edits })
        const summary = edits.find(({ message }) => message.role === 'user')?.message
        failedAt.delete(agent)
        return Object.assign(end, { after: sizeOf(session), summary: summary && textOf(summary.content) })
      } catch (error) {
        end.error = describeError(signal.aborted ? signal.reason : error)
        throw error
      } finally {
        session.append('compaction/end', end)
      }
    }

    ctx.on('session/opened', (session) => {
      const lock = session.project(compactionLock)
      if (!lock) return
      const error = { code: 'INTERRUPTED', message: 'It was interrupted, and changed nothing.' }
      session.append('compaction/end', { before: lock.before, after: lock.before, error })
    })

    commands.register(ctx, {
      name: 'compact',
      description: 'Summarise the conversation to free up context',
      hint: '[what to keep]',
      async run(agent, focus) {
        const { before, after } = await agent.exclusive((signal) => compact({ agent, signal, reason: 'manual', focus }))
        return `The context went from ${before} to ${after} tokens. /context shows the summary.`
      },
    })
    if (!auto) return

    ctx.on('agent/pre-step', async ({ agent, signal, messages }) => {
      overflows.delete(agent)
      if (agent.session.history.length === 0) return
      const size = sizeOf(agent.session) + sum(messages.map(tokensOf))
      if (size < Math.max(await pointOf(agent), (failedAt.get(agent) ?? 0) * RETRY_GROWTH)) return
      // The failure is in the log, and the request may still fit. If it does not, the overflow tries again.
      await compact({ agent, signal, reason: 'near-limit' }).catch(() => signal.aborted || failedAt.set(agent, size))
    })

    ctx.on('agent/request-error', async ({ agent, signal, error }) => {
      if (describeError(error).code !== 'CONTEXT_WINDOW_EXCEEDED') return undefined
      overflows.set(agent, (overflows.get(agent) ?? 0) + 1)
      if (overflows.get(agent)! > MAX_OVERFLOWS_IN_A_STEP) throw stuck('overflow')
      await compact({ agent, signal, reason: 'overflow' })
      // The step gathered its context before the compaction took those notes away.
      for (const message of await prompt.pendingContext(agent, false)) agent.session.append('user/message', { message })
      return 'retry'
    })
  },
})
