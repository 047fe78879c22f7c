import * as z from 'zod/mini'
import { definePlugin } from '#core/kernel/plugin'
import { LocalJobs } from './providers/local-jobs.ts'

export default definePlugin({
  inject: ['sandbox', 'sessions', 'state', 'tools'],
  config: z.strictObject({ maxRunning: z._default(z.int().check(z.positive()), 20) }),
  apply(ctx, { maxRunning }) {
    const jobs = new LocalJobs(ctx, maxRunning)
    ctx.sessions.define(ctx, ['job/started', 'job/output', 'job/ended'], { ignorable: true })
    ctx.on('session/opened', (session) => jobs.closeLeftovers(session))
    ctx.on('agent/cancelled', (agent) => void jobs.stopAll(agent))
    ctx.on('agent/disposing', (agent) => jobs.stopAll(agent))
    ctx.provide('jobs', jobs)
  },
})
