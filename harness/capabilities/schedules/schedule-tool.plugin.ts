import * as z from 'zod/mini'
import { BridleError } from '#core/errors'
import { definePlugin } from '#core/kernel/plugin'
import { defineTool } from '#core/tools/tool'
import { nonBlank } from '#core/validate'
import { scheduleList, type Schedule } from './events.ts'

const MINUTE = 60_000
const MAX_AHEAD_MS = 366 * 24 * 60 * MINUTE

const input = z.object({
  prompt: z.optional(nonBlank),
  after: z.optional(z.number()),
  at: z.optional(z.string()),
  every: z.optional(z.number().check(z.minimum(1))),
  cancel: z.optional(z.string()),
})

const dateTime = z.iso.datetime({ local: true, offset: true })

function firstTime({ after, at, every }: z.infer<typeof input>): number {
  const now = Date.now()
  if (at && after !== undefined) throw new BridleError('BAD_TIME', 'Give `after` or `at`, not both.')
  const time = at ? (dateTime.safeParse(at).success ? Date.parse(at) : NaN) : now + (after ?? every ?? NaN) * MINUTE
  if (time >= now && time + (every ?? 0) * MINUTE <= now + MAX_AHEAD_MS) return Math.round(time)
  const problem = 'Give `after`, `every` or `at` (as in 2030-01-31T09:00), for a time within the next year.'
  throw new BridleError('BAD_TIME', `${problem} It is now ${new Date(now).toString()}.`)
}

function describe({ id, prompt, at, everyMs, left }: Schedule): string {
  const repeat = everyMs ? `, then every ${everyMs / MINUTE} minutes, ${left} times in all` : ''
  return `${id}: ${new Date(at).toString()}${repeat}: ${prompt}`
}

export default definePlugin({
  inject: ['schedules', 'tools'],
  apply(ctx) {
    const { schedules } = ctx
    const tool = defineTool({
      name: 'schedule',
      description:
        'Have `prompt` sent to you later, while the Bridle app is open: `after` minutes or `at` an ISO time, ' +
        'repeating `every` minutes if given. `cancel` takes an id. No arguments: list.',
      input,
      output: z.string(),
      card: 'generic',
      title: ({ prompt, cancel }) => prompt ?? (cancel ? 'Cancel a schedule' : 'List schedules'),
      async execute(request, { agent }) {
        const { prompt, cancel, every, after, at } = request
        const wanted = prompt && { prompt, at: firstTime(request), everyMs: every && Math.round(every * MINUTE) }
        if (!wanted && (after ?? at ?? every) !== undefined) throw new BridleError('INVALID_ARGS', 'Give a `prompt`.')
        if (cancel) schedules.cancel(agent, cancel)
        if (wanted) schedules.add(agent, wanted)
        return agent.session.project(scheduleList).map(describe).join('\n') || 'You have no schedules.'
      },
      render: (text) => text,
    })
    ctx.tools.register(ctx, tool)
  },
})
