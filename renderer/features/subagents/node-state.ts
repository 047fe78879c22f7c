import { activity, children, type Child } from '#api/team'
import { useProjection, useSession, useSessionScope } from '../../app/session.tsx'
import type { Status } from '../../ui/status.tsx'

interface NodeState {
  status: Status
  /** What the agent is doing, or how it ended. */
  line: string
}

const AT_REST = {
  new: { status: 'idle', line: 'Not started' },
  forked: { status: 'idle', line: 'Not started' },
  completed: { status: 'done', line: 'Done' },
  failed: { status: 'failed', line: 'Failed' },
  cancelled: { status: 'stopped', line: 'Stopped' },
  interrupted: { status: 'stopped', line: 'Interrupted when Bridle closed' },
} as const

const PHASES = { idle: '', queued: 'Waiting for its turn', thinking: 'Thinking', retrying: 'Trying the model again' }

const REQUESTS: Record<string, string> = {
  approval: 'Needs approval',
  question: 'Has a question',
  plan: 'Has a plan to review',
}

const waitingFor = (count: number): string => `Waiting for ${count} ${count === 1 ? 'subagent' : 'subagents'}`

/** The state of the surrounding session's agent. `end` is its parent's record of how it settled, which has the last word. */
export function useNodeState(end: Child['end']): NodeState {
  const { status } = useSession()
  const { phase, calls, asking, error, said } = useProjection(activity)
  const working = useProjection(children).filter((child) => !child.end)
  const ownCall = calls.findLast(({ callId }) => !working.some((child) => child.callId === callId))
  const doing = ownCall && `${ownCall.name} ${ownCall.title.slice(0, 200)}`
  if (asking[0]) return { status: 'waiting', line: REQUESTS[asking[0].kind] ?? 'Waiting for you' }
  if (status === 'running') {
    return { status: 'running', line: doing ?? (calls.length > 0 ? waitingFor(working.length) : PHASES[phase]) }
  }
  if (working.length > 0) return { status: 'running', line: waitingFor(working.length) }
  const rest = AT_REST[end?.outcome ?? status]
  const detail =
    rest.status === 'failed' ? error?.message : rest.status === 'done' && end && said?.replaceAll(/[`*#]/g, '')
  return { ...rest, line: detail || rest.line }
}

/** When the shown log ends, if it is a past state. */
export function useFrozenTime(): number | undefined {
  const { updatedAt } = useSession()
  return useSessionScope().readOnly ? updatedAt : undefined
}
