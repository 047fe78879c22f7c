import { isDeepStrictEqual } from 'node:util'
import type { Agent } from '../agent/agent.ts'
import { BridleError, describeError } from '../errors.ts'
import type { Llm, LlmRequest } from '../llm/llm.ts'
import type { FinishReason, ReplyBlock, RequestHeader } from '../llm/messages.ts'
import { Reply } from '../llm/reply.ts'
import type { Prompt } from '../prompt/prompt.ts'
import { latest, type Projection } from '../session/events.ts'
import type { Session } from '../session/session.ts'
import { surface } from '../session/surface.ts'
import type { Tools } from '../tools/tools.ts'

export interface LoopServices {
  llm: Llm
  prompt: Prompt
  tools: Tools
}

export interface Answer {
  content: ReplyBlock[]
  finish: FinishReason
}

const LIVE_INTERVAL_MS = 30

const loggedHeader = latest('request/header')

const usedCallIds: Projection<Set<string>> = {
  init: () => new Set(),
  apply: (ids, event) => (event.type === 'tool/result' ? ids.add(event.data.message.callId) : ids),
}

/** The prompt and the tools are assembled once and then read from the log, so they survive restarts unchanged. */
function currentHeader({ llm, prompt, tools }: LoopServices, agent: Agent): RequestHeader {
  const logged = agent.session.project(loggedHeader)
  return {
    model: agent.session.summary.model ?? llm.defaultModel(),
    system: logged?.system ?? prompt.assemble(agent),
    tools: logged?.tools ?? tools.schemas(agent),
  }
}

/** Constant in cost: messages are frozen, so it is enough that the array is the surface's own and has not grown. */
function assertLogged(session: Session, { messages }: LlmRequest): void {
  const logged = session.project(surface)
  if (messages !== logged.messages || messages.length !== logged.seqs.length) {
    throw new BridleError('UNLOGGED_INPUT', 'A plugin changed the messages of a request. It must log them instead.')
  }
}

async function prepareRequest(services: LoopServices, agent: Agent): Promise<LlmRequest> {
  const { session, scope } = agent
  const request = await scope.waterfall('agent/request', agent, async () => ({
    header: currentHeader(services, agent),
    messages: session.history,
  }))
  if (!isDeepStrictEqual(request.header, session.project(loggedHeader)))
    session.append('request/header', request.header)
  assertLogged(session, request)
  session.commit()
  return { header: session.project(loggedHeader)!, messages: request.messages, sessionId: session.id }
}

/** Asks the model, again for as long as a `request-error` listener says so, and logs every attempt. */
export async function requestAnswer(services: LoopServices, agent: Agent, signal: AbortSignal): Promise<Answer> {
  const { session, scope } = agent
  for (let attempt = 1; ; attempt++) {
    const request = await prepareRequest(services, agent)
    signal.throwIfAborted()
    const { model } = request.header
    const reply = new Reply()
    const log = (content: ReplyBlock[], finish: FinishReason): Answer => {
      const { usage, runs, opaque } = reply
      const message = { role: 'assistant', content, model, ...(opaque && { opaque }) } as const
      session.append('assistant/message', { message, finish, usage, runs })
      return { content, finish }
    }
    const ticker = setInterval(() => reply.drain().forEach((chunk) => session.stream(chunk)), LIVE_INTERVAL_MS)
    try {
      const finish = await services.llm.stream(request, reply, signal)
      return log(reply.blocks(session.project(usedCallIds)), finish)
    } catch (error) {
      clearInterval(ticker)
      const partial = reply.blocks(session.project(usedCallIds))
      if (signal.aborted && reply.answers) log(partial, 'cancelled')
      signal.throwIfAborted()
      session.append('request/error', { error: describeError(error), partial, usage: reply.usage, runs: reply.runs })
      if (!(await scope.serial('agent/request-error', { agent, signal, error, attempt }))) throw error
    } finally {
      clearInterval(ticker)
    }
  }
}
