/** The projections behind the subagent tree and the views of an agent's plans. */
export { goalState, type GoalStatus } from '#capabilities/goals/events'
export { scheduleList, type Schedule } from '#capabilities/schedules/events'
export { activity } from '#capabilities/subagents/activity'
export { children, type Child } from '#capabilities/subagents/events'
export { todoList } from '#capabilities/todos/events'
export { planMode, type PlanVerdict } from '#capabilities/plan/events'
export type { Question } from '#capabilities/questions/events'
