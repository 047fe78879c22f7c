import { setTimeout as sleep } from 'node:timers/promises'
import * as z from 'zod/mini'
import { currentAgent, type Agent } from '#core/agent/agent'
import { describeError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { LlmError } from '#core/llm/llm-error'
import type { Retries } from './recovery.ts'

/** A longer timer would fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1
const QUICK_ATTEMPTS = 2

interface Failure {
  error: unknown
  attempt: number
  signal: AbortSignal
}

async function wait(ms: number, signal: AbortSignal): Promise<void> {
  for (let left = ms; left > 0 && !signal.aborted; left -= LONGEST_TIMER_MS) {
    await sleep(Math.min(left, LONGEST_TIMER_MS), undefined, { signal }).catch(() => {})
  }
}

const count = (fallback: number): z.ZodMiniType<number> => z._default(z.int().check(z.positive()), fallback)

/** Sends a request again after a fault that may pass. */
export default definePlugin({
  inject: ['sessions'],
  config: z.strictObject({ maxAttempts: count(8), firstDelayMs: count(1000), maxDelayMs: count(30_000) }),
  apply(ctx, { maxAttempts, firstDelayMs, maxDelayMs }) {
    const waits = new Map<string, AbortController>()
    const retries: Retries = { skipWait: (id) => waits.get(id)?.abort() }

    async function retry({ error, attempt, signal }: Failure, agent?: Agent): Promise<'retry' | undefined> {
      if (!(error instanceof LlmError) || !error.passing || attempt >= maxAttempts) return undefined
      // The jitter keeps agents that failed together from returning together.
      const backoff = Math.min(maxDelayMs, firstDelayMs * 2 ** (attempt - 1)) * (1 - Math.random() / 4)
      const delay = Math.ceil(Math.max(backoff, error.retryAfterMs ?? 0))
      const skip = new AbortController()
      if (agent) waits.set(agent.id, skip)
      const until = Date.now() + delay
      agent?.session.append('retry/waiting', { error: describeError(error), attempt: attempt + 1, maxAttempts, until })
      await wait(delay, AbortSignal.any([signal, skip.signal]))
      if (agent) waits.delete(agent.id)
      agent?.session.append('retry/resumed', {})
      signal.throwIfAborted()
      return 'retry'
    }

    ctx.sessions.define(ctx, ['retry/waiting', 'retry/resumed'], { ignorable: true })
    ctx.provide('retries', retries)
    ctx.on('agent/request-error', (failure) => retry(failure, failure.agent))
    ctx.on('llm/completion-error', async (failure) => {
      if (!failure.request.quick) return retry(failure, currentAgent())
      return failure.attempt < QUICK_ATTEMPTS ? retry(failure) : undefined
    })
    // Another model need not wait for this one's provider.
    ctx.on('session/event', ({ id }, { type }) => {
      if (type === 'model/selected') retries.skipWait(id)
    })
  },
})
