import * as z from 'zod/mini'
import type { JobEnd } from '#capabilities/jobs/events'
import type { JobControl, Jobs } from '#capabilities/jobs/jobs'
import type { SubagentRequest, SubagentResult, Subagents } from '#capabilities/subagents/subagents'
import type { Tool, ToolCall } from '#core/tools/tool'
import type { WorkflowStep } from './events.ts'

const SUMMARY_LENGTH = 300

const STATUSES: Record<SubagentResult['outcome'], WorkflowStep['status']> = {
  completed: 'done',
  failed: 'failed',
  cancelled: 'stopped',
  interrupted: 'stopped',
}

const outcome = z.object({
  jobId: z.string(),
  status: z.enum(['running', 'done', 'failed', 'stopped']),
  /** What the workflow returned, or why it failed. */
  result: z.string(),
  errorCode: z.optional(z.string()),
})

type Outcome = z.infer<typeof outcome>

export type WorkflowEnd = Pick<Outcome, 'result' | 'errorCode'>

/** What `workflow` and `ralph` have in common as tools. */
export const workflowTool = {
  output: outcome,
  card: 'generic',
  timeoutMs: Infinity,
  render({ jobId, status, result }) {
    if (status === 'running') return `Started ${jobId}. You will be told when it ends.`
    return status === 'stopped' ? 'The workflow was stopped before it finished.' : result
  },
  failure: ({ status, errorCode }) => (status === 'stopped' ? 'CANCELLED' : errorCode),
} satisfies Partial<Tool<unknown, Outcome>>

/** Runs `work` as a job, so that the person sees it and can stop it, and waits unless it is in the background. */
export async function runWorkflow(
  jobs: Jobs,
  call: ToolCall,
  { title, background }: { title: string; background?: boolean },
  work: (job: JobControl) => Promise<WorkflowEnd>,
): Promise<Outcome> {
  const { agent, signal } = call
  let working!: Promise<WorkflowEnd>
  let stopped!: AbortSignal
  async function run(job: JobControl): Promise<JobEnd> {
    stopped = job.signal
    const { result, errorCode } = await (working = work(job))
    return { status: errorCode ? 'failed' : 'done', summary: result }
  }
  const jobId = jobs.start(agent, { kind: 'workflow', title, call, quiet: !background, run })
  if (background) return { jobId, status: 'running', result: '' }
  const stop = (): void => void jobs.stop(agent, jobId, 'owner')
  signal.addEventListener('abort', stop)
  const end = await working.finally(() => signal.removeEventListener('abort', stop))
  return { jobId, status: stopped.aborted ? 'stopped' : end.errorCode ? 'failed' : 'done', ...end }
}

/** Runs one child to its end, as a step that the window can show. */
export async function runStep(
  subagents: Subagents,
  { agent, id: callId }: ToolCall,
  jobId: string,
  { phase, ...request }: SubagentRequest & { phase?: string },
  summarize = ({ text }: SubagentResult): string => text,
): Promise<SubagentResult> {
  const { id: childId, name, result } = await subagents.start(agent, { ...request, callId })
  const step = { jobId, childId, name, phase }
  agent.session.append('workflow/step', { ...step, status: 'running' })
  const settled = await result
  const summary = settled.outcome === 'completed' ? summarize(settled) : settled.error?.message
  agent.session.append('workflow/step', {
    ...step,
    status: STATUSES[settled.outcome],
    summary: summary?.slice(0, SUMMARY_LENGTH).toWellFormed(),
  })
  return settled
}
