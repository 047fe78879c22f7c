import { activity, children, type Child } from '#api/team'
import { useProjection, useSession, useSessionScope } from '../../app/session.tsx'
import { errorText, t } from '../../language/translate.ts'
import type { Status } from '../../ui/status.tsx'

interface NodeState {
  status: Status
  /** What the agent is doing, or how it ended. */
  line: string
}

const AT_REST = {
  new: { status: 'idle', line: t('Not started') },
  forked: { status: 'idle', line: t('Not started') },
  completed: { status: 'done', line: t('Done') },
  failed: { status: 'failed', line: t('Failed') },
  cancelled: { status: 'stopped', line: t('Stopped') },
  interrupted: { status: 'stopped', line: t('Interrupted when Bridle closed') },
} as const

const PHASES = {
  idle: '',
  queued: t('Waiting for its turn'),
  thinking: t('Thinking'),
  retrying: t('Trying the model again'),
}

const REQUESTS: Record<string, string> = {
  approval: t('Needs approval'),
  question: t('Has a question'),
  plan: t('Has a plan to review'),
}

const waitingFor = (count: number): string => t('Waiting for {count subagent|subagents}', { count })

/** The state of the surrounding session's agent. `end` is its parent's record of how it settled, which has the last word. */
export function useNodeState(end: Child['end']): NodeState {
  const { status } = useSession()
  const { phase, calls, asking, error, said } = useProjection(activity)
  const working = useProjection(children).filter((child) => !child.end)
  const ownCall = calls.findLast(({ callId }) => !working.some((child) => child.callId === callId))
  const doing = ownCall && `${ownCall.name} ${ownCall.title.slice(0, 200)}`
  if (asking[0]) return { status: 'waiting', line: REQUESTS[asking[0].kind] ?? t('Waiting for you') }
  if (status === 'running') {
    return { status: 'running', line: doing ?? (calls.length > 0 ? waitingFor(working.length) : PHASES[phase]) }
  }
  if (working.length > 0) return { status: 'running', line: waitingFor(working.length) }
  const rest = AT_REST[end?.outcome ?? status]
  const detail =
    rest.status === 'failed'
      ? error && errorText(error)
      : rest.status === 'done' && end && said?.replaceAll(/[`*#]/g, '')
  return { ...rest, line: detail || rest.line }
}

/** When the shown log ends, if it is a past state. */
export function useFrozenTime(): number | undefined {
  const { updatedAt } = useSession()
  return useSessionScope().readOnly ? updatedAt : undefined
}
