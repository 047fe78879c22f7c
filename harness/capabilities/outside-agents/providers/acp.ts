import { Readable, Writable } from 'node:stream'
import { setImmediate, setTimeout } from 'node:timers/promises'
import * as acp from '@agentclientprotocol/sdk'
import { transcriptOf } from '#capabilities/compaction/transcript'
import type { OwnedProcess } from '#capabilities/subprocess/subprocess'
import type { Agent } from '#core/agent/agent'
import { BridleError, describeError } from '#core/errors'
import { textOf, userMessage, type UserMessage } from '#core/llm/messages'
import { latest } from '#core/session/events'
import type { AgentSpec } from '../catalog.ts'
import type {} from '../outside-agents.ts'
import type { Ruling } from './permission.ts'
import type { Recorder } from './recorder.ts'

interface Conversation {
  spec: AgentSpec
  agent: Agent
  process: OwnedProcess
  recorder: Recorder
  signal: AbortSignal
  decide(request: acp.RequestPermissionRequest): Promise<Ruling>
}

const START_SECONDS = 60
/** For it to save its session once its input has ended. */
const EXIT_MS = 2000
const MAX_PROMPTS_AFTER_REFUSALS = 5
const AUTH_REQUIRED = -32000

const lastSession = latest('outside/session')

/** Takes up the agent's own session of an earlier turn, or else makes one. */
async function openSession(
  peer: acp.ClientContext,
  { spec, agent }: Conversation,
): Promise<{ sessionId: string; remembers: boolean }> {
  // With no file or terminal capability offered, the agent uses its own, and Bridle acts for it in nothing.
  const { protocolVersion, agentCapabilities: can } = await peer.request('initialize', {
    protocolVersion: acp.PROTOCOL_VERSION,
    clientCapabilities: {},
  })
  if (protocolVersion !== acp.PROTOCOL_VERSION)
    throw new Error(`it speaks version ${protocolVersion} of ACP, and Bridle ${acp.PROTOCOL_VERSION}`)
  const place: acp.NewSessionRequest = { cwd: agent.cwd, mcpServers: [] }
  const known = agent.session.project(lastSession)
  const method = can?.sessionCapabilities?.resume ? 'session/resume' : can?.loadSession && 'session/load'
  // A fork has the event too, and must not write on in the original's conversation.
  const isOurs = known?.agent === spec.id && known.owner === agent.id
  const remembers =
    !!isOurs &&
    !!method &&
    (await peer.request(method, { ...place, sessionId: known.sessionId }).then(
      () => true,
      () => false,
    ))
  const sessionId = remembers ? known!.sessionId : (await peer.request('session/new', place)).sessionId
  if (spec.mode) await peer.request('session/set_mode', { sessionId, modeId: spec.mode })
  if (!remembers) agent.session.append('outside/session', { agent: spec.id, sessionId, owner: agent.id })
  return { sessionId, remembers }
}

/** Gives `work` a way to send prompts, and ends the agent's whole process tree afterwards. */
export async function converse(
  conversation: Conversation,
  work: (send: (messages: UserMessage[]) => Promise<void>) => Promise<void>,
): Promise<void> {
  const { spec, agent, process, recorder, signal } = conversation
  let [stderr, prompted] = ['', '']
  const refusals: Ruling[] = []
  let promptsLeft = MAX_PROMPTS_AFTER_REFUSALS
  process.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-500)))
  const connection = acp
    .client({ name: 'bridle' })
    // Loading a session replays it, and that is in the log already.
    .onNotification('session/update', ({ params }) => {
      if (params.sessionId === prompted) recorder.take(params.update)
    })
    .onRequest('session/request_permission', async ({ params, agent: peer }) => {
      const ruling = await conversation.decide(params)
      if (ruling.refusal) refusals.push(ruling)
      // An answer has no room for words, so the person's go in a new prompt.
      if (ruling.hasComment) await peer.notify('session/cancel', { sessionId: prompted })
      return { outcome: ruling.outcome }
    })
    .connect(acp.ndJsonStream(Writable.toWeb(process.stdin!), Readable.toWeb(process.stdout)))
  const stop = (): void => connection.close(signal.reason)
  signal.addEventListener('abort', stop)

  function explain(error: unknown): never {
    signal.throwIfAborted()
    const { code, data } = error instanceof acp.RequestError ? error : { code: undefined, data: undefined }
    if (code === AUTH_REQUIRED)
      throw new BridleError(
        'NO_CREDENTIAL',
        `${spec.name} is not signed in. The person must sign in with its own program first.`,
      )
    const detail = code === undefined ? stderr : data ? JSON.stringify(data).slice(0, 500) : ''
    throw new BridleError(
      'OUTSIDE_AGENT_FAILED',
      `${spec.name} failed: ${describeError(error).message}\n${detail}`.trim(),
    )
  }

  const timer = globalThis.setTimeout(
    () => connection.close(new Error(`it did not start within ${START_SECONDS} s`)),
    START_SECONDS * 1000,
  )
  try {
    signal.throwIfAborted()
    const { sessionId, remembers } = await openSession(connection.agent, conversation).catch(explain)
    clearTimeout(timer)
    if (remembers) recorder.cost = agent.session.summary.cost
    await work(async (messages) => {
      const { history } = agent.session
      const needsAll = messages.length === 0 || (!prompted && !remembers && history.length > messages.length)
      const text = needsAll
        ? `Go on from the end of this conversation:\n${transcriptOf(history)}`
        : textOf(messages.flatMap(({ content }) => content))
      prompted = sessionId
      const answer = await connection.agent
        .request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] })
        .catch(explain)
      // The last updates may have come in the same read as the answer, and be waiting for their handler.
      await setImmediate()
      recorder.finish(answer)
      const refused = refusals.splice(0)
      // Codex ends its turn at a refusal, where it could go on without what was refused.
      const gaveUp = answer.stopReason === 'cancelled' && refused.length > 0
      if (refused.some(({ hasComment }) => hasComment) || (gaveUp && promptsLeft-- > 0)) {
        const told = refused.map(({ refusal }) => refusal).join('\n')
        agent.steer(userMessage(told, { source: 'outside-agents', label: 'A request was refused' }))
      } else if (answer.stopReason !== 'end_turn')
        throw new BridleError('OUTSIDE_AGENT_FAILED', `${spec.name} stopped early (${answer.stopReason}).`)
    })
    process.stdin!.end()
    await Promise.race([process.exited, setTimeout(EXIT_MS, undefined, { ref: false })])
  } finally {
    clearTimeout(timer)
    signal.removeEventListener('abort', stop)
    connection.close()
    await process.kill()
  }
}
