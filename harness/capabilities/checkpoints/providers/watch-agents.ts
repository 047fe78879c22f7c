import { addAbortListener } from 'node:events'
import type { Agent } from '#core/agent/agent'
import type { Context } from '#core/kernel/plugin'
import type { Projection } from '#core/session/events'
import type { Tool, ToolCall } from '#core/tools/tool'
import { isInside } from '#native-sandbox/paths'
import { writablePaths } from '#native-sandbox/policy'
import type { Recorder } from './recorder.ts'

/** A model that takes this long leaves time for a first scan, which a quick or read-only run should not pay for. */
const SLOW_ANSWER_MS = 1000

/** Whether the process died in a turn that had begun to run commands, and nobody has looked since. */
const diedInCommand: Projection<'running' | 'died' | undefined> = {
  init: () => undefined,
  apply(state, { type, data }) {
    if (type === 'turn/start' || type === 'session/forked') return undefined
    if (type === 'files/checkpoint') return state === 'died' ? undefined : 'running'
    return type === 'turn/end' ? (state && data.outcome === 'interrupted' ? 'died' : undefined) : state
  },
}

interface TurnState {
  start: number
  timer?: NodeJS.Timeout
  /** Whether the turn's checkpoint was made. Absent until its first command. */
  isWatched?: boolean
}

const writesFiles = (tool: Tool): boolean => tool.writesFiles ?? tool.card === 'terminal'

/** The agent, then those of its ancestors that work in the same folder. */
export function ownersOf(agents: Context['agents'], agent: Agent): Agent[] {
  const parent = agents.get(agent.session.header.parentId ?? '')
  return parent?.cwd === agent.cwd ? [agent, ...ownersOf(agents, parent)] : [agent]
}

/** Tells each folder's recorder what the agents in it do. */
export function watchAgents(
  ctx: Context,
  recorderFor: (agent: Agent) => Recorder,
  existing: Map<string, Recorder>,
): void {
  const { agents, sandbox, tools } = ctx
  const turns = new WeakMap<Agent, TurnState>()
  const recorders = new WeakMap<TurnState, Recorder>()
  /** The others never wait for a scan, not even to close. */
  const touched = new WeakSet<Agent>()
  const warmed = new Set<string>()
  const jobs = new Map<string, () => void>()
  const settled = async ({ cwd }: Agent): Promise<void> => existing.get(cwd)?.inTurn(async () => {})

  /** The hidden paths are worked out once a turn. */
  function recorderOf(agent: Agent): Recorder {
    const turn = turns.get(agent)
    if (turn && !recorders.has(turn)) recorders.set(turn, recorderFor(agent))
    return turn ? recorders.get(turn)! : recorderFor(agent)
  }

  function touch(agent: Agent): Agent[] {
    touched.add(agent)
    return ownersOf(agents, agent)
  }

  /** In a read-only sandbox, a command can write only what the person has granted. */
  const canWrite = (agent: Agent): boolean =>
    sandbox.mode(agent) !== 'read-only' ||
    writablePaths(sandbox.policy(agent)).some((path) => isInside(agent.cwd, path) || isInside(path, agent.cwd))

  function scanAhead(agent: Agent): void {
    try {
      if (!canWrite(agent) || recorderOf(agent).isFresh) return
      warmed.add(agent.cwd)
      recorderOf(agent).scanAhead()
    } catch {
      // A broken sandbox.yml: the command itself will say so.
    }
  }

  /** Has the folder stored as it is before a command and, once in a turn, logged. */
  async function prepare(agent: Agent, turn: TurnState, recorder: Recorder): Promise<void> {
    try {
      await recorder.catchUp(turn.isWatched ? 0 : turn.start)
      if (!turn.isWatched) await recorder.checkpoint(touch(agent))
      turn.isWatched = true
    } catch (error) {
      recorder.report(touch(agent), error)
      turn.isWatched = false
    }
  }

  ctx.on('session/event', ({ id }, { type, data, time }) => {
    const agent = agents.get(id)
    if (!agent) return
    const turn = turns.get(agent)
    if (type === 'turn/start') turns.set(agent, { start: time })
    else if (type === 'step/start' && turn && !warmed.has(agent.cwd)) {
      turn.timer = setTimeout(() => scanAhead(agent), SLOW_ANSWER_MS).unref()
    } else if (type === 'assistant/message') clearTimeout(turn?.timer)
    else if (type === 'turn/end') {
      clearTimeout(turn?.timer)
      turns.delete(agent)
    } else if (type === 'job/started' && (data.kind === 'command' || data.kind === 'terminal')) {
      const recorder = existing.get(agent.cwd)
      if (recorder?.isActive(agent)) jobs.set(id + data.id, recorder.begin(touch(agent), data.callId, true))
    } else if (type === 'job/ended') {
      jobs.get(id + data.id)?.()
      jobs.delete(id + data.id)
    }
  })

  ctx.on('session/live', ({ id }, { kind, name }) => {
    const agent = kind === 'tool-call' && agents.get(id)
    const tool = agent && tools.get(agent, name ?? '')
    if (tool && writesFiles(tool)) scanAhead(agent)
  })

  const approved = new WeakSet<ToolCall>()
  ctx.on('tools/approve', (call, _, next) => (approved.add(call), next()), { prepend: true })

  ctx.on('tools/execute', async (call, next) => {
    const { agent, tool, signal } = call
    if (!writesFiles(tool) || (tool.card === 'terminal' && !canWrite(agent) && !approved.has(call))) return next()
    const turn = turns.get(agent) ?? { start: Date.now() }
    const recorder = recorderOf(agent)
    if (turn.isWatched === undefined || (turn.isWatched && !recorder.isFresh)) {
      const { promise, resolve } = Promise.withResolvers<unknown>()
      using _ = addAbortListener(signal, resolve)
      await Promise.race([prepare(agent, turn, recorder), promise])
      signal.throwIfAborted()
    }
    const end = turn.isWatched ? recorder.begin(touch(agent), call.id, false) : undefined
    return next().finally(end)
  })

  ctx.on('fs/change', (change, write) => {
    const { agent, path } = change
    if (!isInside(agent.cwd, path) || /[\\/]\.git([\\/]|$)/i.test(path.slice(agent.cwd.length))) return write()
    const recorder = recorderOf(agent)
    if (recorder.hidden.some((folder) => isInside(folder, path))) return write()
    return recorder.recordWrite(touch(agent), change, write)
  })

  ctx.on('agent/turn-stopping', async (agent) => {
    const recorder = existing.get(agent.cwd)
    if (recorder?.isActive(agent)) await recorder.scan().catch(() => {})
    if (touched.has(agent)) await settled(agent)
  })

  ctx.on('agent/created', async (agent) => {
    if (agent.session.project(diedInCommand) !== 'died') return
    const recorder = recorderOf(agent)
    recorder.begin(touch(agent), undefined, true, 0)()
    await recorder.checkpoint([agent]).catch(() => {})
  })

  ctx.on('agent/disposing', async (agent) => {
    if (touched.has(agent)) await settled(agent)
    existing.get(agent.cwd)?.drop(agent)
  })
}
