import * as z from 'zod/mini'
import { definePlugin } from '#core/kernel/plugin'
import { defineTool, type Tool } from '#core/tools/tool'
import { describeJob } from './describe.ts'
import type { Jobs } from './jobs.ts'

const MAX_WAIT_SECONDS = 3600
const UNTIL_SECONDS = 60

const input = z.object({
  id: z.optional(z.string()),
  wait: z.optional(z.number().check(z.nonnegative())),
  until: z.optional(z.string()),
  stop: z.optional(z.boolean()),
})

const report = z.object({
  id: z.string(),
  title: z.string(),
  status: z.enum(['running', 'done', 'failed', 'stopped', 'interrupted']),
  exitCode: z.optional(z.number()),
  summary: z.optional(z.string()),
  output: z.optional(z.string()),
})

const jobTool = (jobs: Jobs): Tool<z.infer<typeof input>, z.infer<typeof report>[]> =>
  defineTool({
    name: 'job',
    description:
      'Read a background job’s status and new output, or `stop` it. No `id` lists your jobs. `wait` (seconds) blocks until it ends or prints the text `until`. You are told when a job ends, so never poll.',
    input,
    output: z.array(report),
    card: 'generic',
    title: ({ id, wait, until, stop }) =>
      id ? `${stop ? 'Stop' : wait || until ? 'Wait for' : 'Read'} ${id}` : 'List jobs',
    parallel: ({ stop }) => !stop,
    timeoutMs: Infinity,
    async execute({ id, until, wait = until ? UNTIL_SECONDS : 0, stop }, { agent, signal }) {
      if (!id) return jobs.list(agent).map((job) => ({ ...job, output: undefined, summary: undefined }))
      if (stop) await jobs.stop(agent, id, 'owner')
      const ms = Math.min(wait, MAX_WAIT_SECONDS) * 1000
      const { job, unread } = await jobs.read(agent, id, ms ? { signal, ms, until } : undefined)
      return [{ ...job, output: unread }]
    },
    render: (reports) =>
      reports
        .flatMap((job) => [describeJob(job), job.summary, job.output])
        .filter(Boolean)
        .join('\n') || 'You have no jobs.',
  })

export default definePlugin({
  inject: ['jobs', 'tools'],
  apply(ctx) {
    ctx.tools.register(ctx, jobTool(ctx.jobs))
  },
})
