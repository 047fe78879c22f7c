import type { Projection } from '#core/session/events'

export interface WorkflowStep {
  childId: string
  name: string
  /** The stage of the workflow, if its script names any. */
  phase?: string
  status: 'running' | 'done' | 'failed' | 'stopped'
  /** The start of the child's report, or its error. */
  summary?: string
}

declare module '#core/session/events' {
  interface SessionEventMap {
    /** A workflow's child has started or settled. The workflow itself is a job. */
    'workflow/step': WorkflowStep & { jobId: string }
  }
}

export type WorkflowSteps = Readonly<Record<string, readonly WorkflowStep[]>>

/** The steps of each workflow, by job id. The state is never changed in place. */
export const workflowSteps: Projection<WorkflowSteps> = {
  init: () => ({}),
  apply(state, { type, data }) {
    if (type === 'workflow/step') {
      const steps = state[data.jobId] ?? []
      const index = steps.findLastIndex(({ childId }) => childId === data.childId)
      return { ...state, [data.jobId]: index < 0 ? [...steps, data] : steps.with(index, data) }
    }
    if (type !== 'job/ended' || !state[data.id]) return state
    // Only a crash ends a workflow before its steps.
    const cutOff = (step: WorkflowStep): WorkflowStep =>
      step.status === 'running' ? { ...step, status: 'stopped' } : step
    return { ...state, [data.id]: state[data.id]!.map(cutOff) }
  },
  copy: (state) => state,
}
