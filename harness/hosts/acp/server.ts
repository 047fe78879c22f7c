import { once } from 'node:events'
import path from 'node:path'
import { Readable, Writable } from 'node:stream'
import * as acp from '@agentclientprotocol/sdk'
import { describeError } from '#core/errors'
import type { Context } from '#core/kernel/plugin'
import { resolveFolder } from '#core/agent/agents'
import { version } from '../../../package.json'
import { attend, closeOrDiscard } from '../attend.ts'
import type { StartAgent } from '../cli/agent-options.ts'
import { onReplyText } from '../reply-text.ts'
import { editorAttendant } from './attendant.ts'
import { EditorSession } from './session.ts'

const PAGE = 100

/** The SDK would answer any other error with "Internal error" alone. */
function explained<Params, Result>(
  handler: (params: Params) => Result | Promise<Result>,
): (context: { params: Params }) => Promise<Result> {
  return async ({ params }) => {
    try {
      return await handler(params)
    } catch (error) {
      if (error instanceof acp.RequestError) throw error
      const { code, message } = describeError(error)
      throw new acp.RequestError(code === 'NO_SESSION' ? -32002 : -32603, message, { code })
    }
  }
}

/** Resolves when the editor has gone. */
export async function serveAcp(ctx: Context, startAgent: StartAgent, interrupted: AbortSignal): Promise<void> {
  const open = new Map<string, EditorSession>()
  let capabilities: acp.ClientCapabilities | undefined

  function sessionOf(id: string): EditorSession {
    const session = open.get(id)
    if (session) return session
    throw new acp.RequestError(-32002, `The session ${id} is not open. Load it first.`)
  }

  async function start({
    cwd,
    sessionId,
    mcpServers = [],
  }: {
    cwd: string
    sessionId?: string
    mcpServers?: acp.McpServer[]
  }): Promise<EditorSession> {
    if (!path.isAbsolute(cwd)) throw acp.RequestError.invalidParams(undefined, 'cwd must be an absolute path.')
    const agent = await startAgent(ctx, { cwd, resume: sessionId })
    const session = open.get(agent.id) ?? new EditorSession(ctx, agent, connection.client)
    open.set(agent.id, session)
    await session.useServers(mcpServers)
    // After the response, since until then the editor does not know the session.
    setImmediate(() => void session.announceCommands())
    return session
  }

  const connection = acp
    .agent({ name: 'bridle' })
    .onRequest('initialize', ({ params }) => {
      capabilities = params.clientCapabilities
      return {
        protocolVersion: acp.PROTOCOL_VERSION,
        agentInfo: { name: 'bridle', title: 'Bridle', version },
        agentCapabilities: {
          loadSession: true,
          promptCapabilities: { image: true, embeddedContext: true },
          mcpCapabilities: { http: true },
          sessionCapabilities: { list: {}, resume: {}, close: {} },
        },
      }
    })
    .onRequest(
      'session/new',
      explained(async ({ cwd, mcpServers }) => {
        const session = await start({ cwd, mcpServers })
        return { sessionId: session.id, modes: session.modes() }
      }),
    )
    .onRequest(
      'session/load',
      explained(async (params) => {
        const session = await start(params)
        await session.replay()
        return { modes: session.modes() }
      }),
    )
    .onRequest(
      'session/resume',
      explained(async (params) => ({ modes: (await start(params)).modes() })),
    )
    .onRequest(
      'session/list',
      explained(({ cwd, cursor }) => {
        const found = ctx.store.list({
          cwd: cwd ? resolveFolder(cwd) : undefined,
          parentId: null,
          archived: false,
          until: cursor ? Number(cursor) : undefined,
          limit: PAGE + 1,
        })
        // The next page starts at this time, and takes all that have it.
        const next = found[PAGE]?.updatedAt
        return {
          sessions: found
            .filter(({ updatedAt, status, title }) => updatedAt !== next && (status !== 'new' || title))
            .map(({ id, ...each }) => ({
              sessionId: id,
              cwd: each.cwd,
              title: each.title || null,
              updatedAt: new Date(each.updatedAt).toISOString(),
            })),
          nextCursor: next?.toString(),
        }
      }),
    )
    .onRequest(
      'session/close',
      explained(async ({ sessionId }) => {
        const session = sessionOf(sessionId)
        open.delete(sessionId)
        await session.close()
      }),
    )
    .onRequest(
      'session/set_mode',
      explained(({ sessionId, modeId }) => sessionOf(sessionId).setMode(modeId)),
    )
    .onRequest(
      'session/prompt',
      explained(async ({ sessionId, prompt }) => ({ stopReason: await sessionOf(sessionId).prompt(prompt) })),
    )
    .onNotification('session/cancel', ({ params }) => open.get(params.sessionId)?.cancel())
    .connect(acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)))

  ctx.on('session/event', ({ id }, event) => open.get(id)?.onEvent(event))
  ctx.on('session/live', ({ id }, { kind }) => kind === 'output' && open.get(id)?.output.schedule())
  onReplyText(ctx, (id, kind, text) => open.get(id)?.onText(kind, text))
  attend(
    ctx,
    editorAttendant(connection.client, () => Boolean(capabilities?.elicitation?.form)),
  )
  await Promise.race([connection.closed, once(interrupted, 'abort')])
  connection.close()
  process.stdin.destroy()
  await Promise.allSettled(ctx.agents.list().flatMap((agent) => (open.has(agent.id) ? closeOrDiscard(ctx, agent) : [])))
}
