import * as z from 'zod/mini'
import { definePlugin } from '#core/kernel/plugin'
import { LocalJobs } from './providers/local-jobs.ts'

export default definePlugin({
  inject: ['agents', 'sandbox', 'sessions', 'state', 'tools'],
  config: z.strictObject({ maxRunning: z._default(z.int().check(z.positive()), 20) }),
  apply(ctx, { maxRunning }) {
    const { agents } = ctx
    const jobs = new LocalJobs(ctx, maxRunning)
    // Undone last first, so that jobs end while that can still be logged.
    ctx.effect(() => [
      ...ctx.sessions.define(ctx, ['job/started', 'job/output', 'job/ended'], { ignorable: true }),
      () => Promise.all(agents.list().map((agent) => jobs.stopAll(agent))),
    ])
    ctx.on('session/opened', (session) => jobs.closeLeftovers(session))
    ctx.on('agent/cancelled', (agent) => void jobs.stopAll(agent))
    ctx.on('agent/disposing', (agent) => jobs.stopAll(agent))
    ctx.provide('jobs', jobs)
  },
})
