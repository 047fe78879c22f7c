import path from 'node:path'
import type { PermissionOptionKind, RequestPermissionOutcome, RequestPermissionRequest } from '@agentclientprotocol/sdk'
import type { Sandbox } from '#capabilities/sandbox/sandbox'
import { latest } from '#core/session/events'
import { approve } from '#core/tools/pipeline'
import type { ToolCall } from '#core/tools/tool'
import { isInside, realPath } from '#native-sandbox/paths'
import { denialOf } from '#native-sandbox/policy'
import type { AgentSpec } from '../catalog.ts'
import { cardOf, diffsOf, type Recorder } from './recorder.ts'

export interface Ruling {
  outcome: RequestPermissionOutcome
  /** What was refused, and why. */
  refusal?: string
  hasComment?: boolean
}

const READ_ONLY = { decision: 'deny', reason: 'The session is now read-only.' } as const
const lastDecision = latest('approval/decided')

/** Puts another agent's request to the person, as an approval like any other. `run` is the call that runs that agent. */
export async function decide(
  run: ToolCall,
  spec: AgentSpec,
  sandbox: Sandbox,
  recorder: Recorder,
  { toolCall, options }: RequestPermissionRequest,
): Promise<Ruling> {
  const { agent } = run
  const call = recorder.asking(toolCall)
  const [card, diffs] = [cardOf(call), diffsOf(call)]
  const raw: Record<string, unknown> = { ...(call.rawInput as object) }
  const files = [
    ...new Set([...diffs, ...(call.locations ?? [])].map((each) => realPath(path.resolve(agent.cwd, each.path)))),
  ]
  const command = card === 'terminal' && typeof raw.command === 'string' ? raw.command : undefined
  const title = command ?? (card === 'diff' && files.length > 0 ? files.join(', ') : (call.title ?? ''))
  const joined = (side: 'oldText' | 'newText'): string | undefined =>
    diffs.flatMap((diff) => diff[side] ?? []).join('\n') || undefined
  const cwd = typeof raw.cwd === 'string' ? raw.cwd : undefined
  const input =
    diffs.length > 0
      ? { old_string: joined('oldText'), new_string: joined('newText') }
      : card === 'terminal'
        ? { ...raw, command, cwd }
        : raw

  // A remembered answer goes by the reason, so only a command or a plain edit of the project has a general one.
  const isPlainEdit =
    card === 'diff' &&
    files.length > 0 &&
    files.every((file) => isInside(agent.cwd, file) && !denialOf(sandbox.policy(agent), file, 'write'))
  const what = command ? 'this command' : isPlainEdit ? 'an edit in the project' : `“${title}”`
  const reason = `${spec.name} asks leave for ${what}, outside Bridle’s sandbox.`
  const tool = { ...run.tool, name: `${spec.id}:${call.kind ?? 'other'}`, card, title: () => title }
  const verdict =
    sandbox.mode(agent) === 'read-only'
      ? READ_ONLY
      : await approve({ ...run, id: call.callId, tool, input }, [{ kind: 'call', reason }])
  call.isHeld = verdict.decision === 'deny'

  // Never an `always` option: the agent would keep that where the person cannot see or revoke it.
  const wanted: PermissionOptionKind = call.isHeld ? 'reject_once' : 'allow_once'
  const optionId = options.find(({ kind }) => kind === wanted)?.optionId
  const outcome: RequestPermissionOutcome =
    optionId === undefined ? { outcome: 'cancelled' } : { outcome: 'selected', optionId }
  if (verdict.decision === 'allow') return { outcome }
  const decided = agent.session.project(lastDecision)
  return {
    outcome,
    refusal: `${title}\n${verdict.reason}`,
    hasComment: decided?.callId === call.callId && !!decided.comment,
  }
}
