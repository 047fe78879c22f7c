/** Jobs, workflows and terminals as clients see them. */
export { jobList, type Job } from '#capabilities/jobs/events'
export { TERMINAL_SIZE, type TerminalInfo } from '#capabilities/terminals/info'
export { workflowSteps, type WorkflowStep } from '#capabilities/workflow/events'
