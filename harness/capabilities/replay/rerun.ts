import { folderOf } from '#capabilities/checkpoints/checkpoints'
import { fileHistory, netChanges } from '#capabilities/checkpoints/events'
import { children } from '#capabilities/subagents/events'
import { BridleError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { textBlocks, textOf, userMessage, type ToolMessage } from '#core/llm/messages'
import type { Session } from '#core/session/session'
import { comparable, recordingOf, type Recording, type Take } from './recording.ts'
import { understudy } from './understudy.ts'

export interface RerunRequest {
  id: string
  /** Holds the session's starting state. */
  folder: string
  /** Matches are left out of the comparison. They need the flag `g`. */
  ignored: RegExp[]
  signal: AbortSignal
}

interface Difference {
  /** In words. */
  where: string
  /** The recorded session and event, where one differs. */
  sessionId?: string
  seq?: number
  recorded: string
  replayed: string
}

export interface Rerun {
  /** The new session. */
  id: string
  replies: number
  compared: number
  skipped: number
  difference?: Difference
}

/** A recorded session, and how far the agent that plays it has got. */
interface Part extends Recording {
  id: string
  name?: string
  played: number
}

const MODEL = { provider: 'replay', id: 'recorded' }

const inJson = (text: string): string => JSON.stringify(text).slice(1, -1)

/** What the agents' own tools and commands left in each file. One that someone else may have changed is left out. */
function filesLeft({ sessions }: Context, id: string): Map<string, string | undefined> {
  const { batches } = sessions.read(id).reduce(fileHistory.apply, fileHistory.init(sessions.header(id)))
  const files = netChanges(batches.filter(({ by }) => by === 'tool' || by === 'command'))
  return new Map(
    files.map(({ path, spans, unsure }) => [path, unsure ? undefined : (spans.at(-1)!.after ?? 'deleted')]),
  )
}

function fileDifference(ctx: Context, recordedId: string, replayedId: string): Difference | undefined {
  // An import does not know what its commands changed.
  if (ctx.sessions.read(recordedId).some(({ type }) => type === 'session/imported' || type === 'files/unwatched'))
    return undefined
  const sides = [filesLeft(ctx, recordedId), filesLeft(ctx, replayedId)]
  for (const path of new Set(sides.flatMap((side) => [...side.keys()]))) {
    const [recorded, replayed] = sides.map((side) => (side.has(path) ? side.get(path) : 'unchanged'))
    if (recorded && replayed && recorded !== replayed)
      return { where: `the file ${path}, at the end`, recorded, replayed }
  }
  return undefined
}

/**
 * Gives a session's recorded replies to a new agent, and its subagents' to theirs, and stops at the first result that
 * differs. It takes over every agent of the harness, so that none can reach a model or leave the default sandbox.
 */
export async function rerun(ctx: Context, { id, folder, ignored, signal }: RerunRequest): Promise<Rerun> {
  const { agents, llm, sandbox, sessions, tools } = ctx
  const header = sessions.header(id)
  const load = (each: string, name?: string): Part => ({
    ...recordingOf(sessions.header(each), sessions.read(each)),
    id: each,
    name,
    played: 0,
  })
  const root = load(id)
  const home = root.folder || folderOf(header)
  if (root.takes.length === 0) throw new BridleError('NOTHING_TO_REPLAY', 'This session has no reply of a model.')
  const parts = new Map<string, Part>()
  const outcome: Omit<Rerun, 'id'> = { replies: 0, compared: 0, skipped: 0 }

  function partOf(sessionId: string): Part | undefined {
    const parent = sessions.get(sessions.get(sessionId)?.header.parentId ?? '')
    const child = parent?.project(children).find((each) => each.id === sessionId)
    if (!parts.has(sessionId) && parent && child) {
      const known = partOf(parent.id)?.children ?? []
      const [only, another] = known.filter(({ callId }) => callId && callId === child.callId)
      const recorded = only && !another ? only : known.find(({ name }) => name === child.name)
      if (recorded && ctx.store.header(recorded.id)) parts.set(sessionId, load(recorded.id, recorded.name))
    }
    return parts.get(sessionId)
  }

  function nextTake(sessionId: string): Take | undefined {
    const part = partOf(sessionId)
    const take = part?.takes[part.played]
    if (!part || !take) return undefined
    part.played++
    outcome.replies++
    return take
  }

  function compare(session: Session, message: ToolMessage): void {
    const part = partOf(session.id)
    const expected = part?.results.get(message.callId)
    if (!part || !expected) {
      outcome.skipped++
      return
    }
    const content = message.content.map((block) =>
      block.type === 'text' ? { ...block, text: block.text.replaceAll(folder, () => home) } : block,
    )
    const [recorded, replayed] = [comparable(expected.message, ignored), comparable({ ...message, content }, ignored)]
    outcome.compared++
    if (recorded === replayed) return
    const call = session.events.findLast((event) => event.type === 'tool/call' && event.data.callId === message.callId)
    const title = call?.type === 'tool/call' ? call.data.title.replaceAll(folder, () => home).split('\n')[0] : ''
    const where = `step ${part.played}${part.name ? ` of the subagent "${part.name}"` : ''}, ${message.name} ${title}`
    outcome.difference = { where: where.trim(), sessionId: part.id, seq: expected.seq, recorded, replayed }
    stop()
  }

  const stop = (): void => agents.list().forEach((agent) => agent.cancel())
  const isOver = (): boolean => signal.aborted || outcome.difference !== undefined
  signal.addEventListener('abort', stop)
  llm.register(
    ctx,
    understudy(nextTake, (json) => json.replaceAll(inJson(home), () => inJson(folder))),
  )
  // A subagent's call may name a real model, or another coding agent, which would run outside the sandbox.
  ctx.on('agent/created', ({ session }) => session.append('model/selected', { model: MODEL }))
  ctx.on('agent/request', async (_, next) => {
    const request = await next()
    return { ...request, header: { ...request.header, model: MODEL } }
  })
  sandbox.hideAsFrom(ctx, header)
  sandbox.addLimit(ctx, (agent) => {
    const part = partOf(agent.id)
    return part?.takes[Math.max(0, part.played - 1)]?.wasReadOnly ? 'read-only' : 'workspace-write'
  })
  tools.guard(ctx, ({ agent, id: callId, parentId }) =>
    parentId || partOf(agent.id)?.results.has(callId) ? undefined : 'This call is not replayed.',
  )
  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'tool/result' && !data.parentId && !isOver()) compare(session, data.message)
  })

  const agent = await agents.create({ cwd: folder, preset: header.preset, model: MODEL })
  parts.set(agent.id, root)
  agent.session.append('session/titled', { title: `Replay: ${sessions.summary(id).title}` })
  while (root.played < root.takes.length && !isOver()) {
    const { played } = root
    const said = root.takes[played]!.messages.map(({ content }) => textOf(content)).join('\n\n')
    // Not as from the person, whose @mentions would be read.
    agent.followup(userMessage(textBlocks(said || 'Go on.'), { source: 'replay' }))
    const end = await agent.settled()
    if (root.played > played || isOver()) continue
    const replayed = end?.error?.message ?? 'The turn ended with no request.'
    outcome.difference = {
      where: `step ${played + 1}`,
      sessionId: id,
      seq: root.takes[played]!.reply.seq,
      recorded: 'The model replied.',
      replayed,
    }
  }
  await ctx.checkpoints.settled(folder)
  await agent.dispose()
  if (!isOver()) outcome.difference = fileDifference(ctx, id, agent.id)
  return { id: agent.id, ...outcome }
}
