import * as z from 'zod/mini'
import type { JobControl } from '#capabilities/jobs/jobs'
import { report } from '#capabilities/subagents/report'
import { definePlugin } from '#core/kernel/plugin'
import { defineTool, type ToolCall } from '#core/tools/tool'
import { jsonSchemaOf } from '#core/tools/tools'
import { runStep, runWorkflow, workflowTool, type WorkflowEnd } from './run.ts'

const text = z.string().check(z.minLength(1), z.maxLength(4000))
const list = z.array(text).check(z.maxLength(20))
const filled = list.check(z.minLength(1))

/** A claim of success needs evidence, going on needs a next step, and giving up needs a reason. */
const Report = z.union([
  z.object({ status: z.literal('complete'), summary: text, evidence: filled }),
  z.object({ status: z.literal('continue'), summary: text, evidence: list, nextSteps: filled }),
  z.object({ status: z.literal('blocked'), summary: text, evidence: list, blocker: text }),
])
type Report = z.infer<typeof Report>

function briefing(goal: string, round: number, rounds: number, last?: Report): string {
  return [
    goal,
    `That is the goal. You are round ${round} of at most ${rounds}; each round is a new agent, and only the files and your report carry over.`,
    last && `The last round reported this. Check it against the files before you rely on it:\n${JSON.stringify(last)}`,
    'Make as much checked progress as you can. Report "complete" only when evidence, such as a command and its result, shows that the whole goal is met; "blocked" only when no progress is possible without the person; otherwise "continue".',
  ]
    .filter(Boolean)
    .join('\n\n')
}

function describe(last: Report | undefined): string {
  if (!last) return ''
  const bullets = (title: string, items: string[]): string =>
    items.length > 0 ? `\n${title}:\n${items.map((item) => `- ${item}`).join('\n')}` : ''
  const ahead = last.status === 'continue' ? bullets('Next steps', last.nextSteps) : ''
  const blocker = last.status === 'blocked' ? `\nBlocker: ${last.blocker}` : ''
  return `\n${last.summary}${bullets('Evidence', last.evidence)}${ahead}${blocker}`
}

export default definePlugin({
  inject: ['jobs', 'subagents', 'tools'],
  config: z.strictObject({ maxRounds: z._default(z.int().check(z.positive()), 50) }),
  apply(ctx, { maxRounds }) {
    const { jobs, subagents, tools } = ctx

    async function runRounds(goal: string, rounds: number, call: ToolCall, job: JobControl): Promise<WorkflowEnd> {
      const schema = jsonSchemaOf(Report, 'input')
      let last: Report | undefined
      for (let round = 1; round <= rounds; round++) {
        const name = `Round ${round}`
        const request = { prompt: briefing(goal, round, rounds, last), name, schema, signal: job.signal }
        const child = await runStep(subagents, call, job.id, request, ({ output }) => (output as Report).summary)
        if (child.outcome !== 'completed') {
          const before = last ? `\nThe round before reported:${describe(last)}` : ''
          return { result: report(name, child) + before, errorCode: 'SUBAGENT_FAILED' }
        }
        last = child.output as Report
        if (last.status === 'complete') return { result: `${name} reports that the goal is met.${describe(last)}` }
        if (last.status === 'blocked') return { result: `${name} is blocked.${describe(last)}`, errorCode: 'BLOCKED' }
      }
      return { result: `The goal is not met after ${rounds} rounds.${describe(last)}`, errorCode: 'ROUND_LIMIT' }
    }

    tools.register(
      ctx,
      defineTool({
        ...workflowTool,
        name: 'ralph',
        description:
          'Pursue one long goal in rounds (default 10), each a fresh agent that gets only the goal and the last round’s report, until one reports it complete or blocked. Costly: use it when the person asks for it.',
        input: z.object({
          goal: z.string().check(z.minLength(1)),
          rounds: z.optional(z.int().check(z.positive(), z.maximum(maxRounds))),
          background: z.optional(z.boolean()),
        }),
        title: ({ goal }) => goal,
        execute: ({ goal, rounds = Math.min(10, maxRounds), background }, call) =>
          runWorkflow(jobs, call, { title: goal, background }, (job) => runRounds(goal, rounds, call, job)),
      }),
    )
  },
})
