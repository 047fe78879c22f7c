import {
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  trace,
  type Attributes,
  type Span,
  type Tracer,
} from '@opentelemetry/api'
import type { LlmRequest } from '#core/llm/llm'
import { textOf, type Message, type ModelRef, type Usage } from '#core/llm/messages'
import type { SessionEvent } from '#core/session/events'
import type { Session } from '#core/session/session'

/** The open spans of one turn. */
interface Turn {
  span: Span
  request?: Span
  calls: Map<string, Span>
  /** The arguments of the last reply's calls. */
  arguments: Map<string, string>
}

/** Where the conventions have a name of their own for a provider. */
const PROVIDER_NAMES: Record<string, string> = {
  'amazon-bedrock': 'aws.bedrock',
  azure: 'azure.ai.openai',
  google: 'gcp.gemini',
  'google-vertex': 'gcp.vertex_ai',
  mistral: 'mistral_ai',
  xai: 'x_ai',
}

const modelAttributes = (model?: ModelRef): Attributes => ({
  'gen_ai.provider.name': model && (PROVIDER_NAMES[model.provider] ?? model.provider),
  'gen_ai.request.model': model?.id,
})

const usageAttributes = ({ input, cacheRead, cacheWrite, output }: Usage): Attributes => ({
  'gen_ai.usage.input_tokens': input + cacheRead + cacheWrite,
  'gen_ai.usage.cache_read.input_tokens': cacheRead,
  'gen_ai.usage.cache_creation.input_tokens': cacheWrite,
  'gen_ai.usage.output_tokens': output,
})

function conventional(message: Message): object {
  if (message.role === 'tool') {
    return {
      role: 'tool',
      parts: [{ type: 'tool_call_response', id: message.callId, response: textOf(message.content) }],
    }
  }
  const parts = message.content.flatMap((block): object[] => {
    if (block.type === 'tool-call')
      return [{ type: 'tool_call', id: block.id, name: block.name, arguments: block.arguments }]
    return block.type === 'image' ? [] : [{ type: block.type, content: block.text }]
  })
  return { role: message.role, parts }
}

/** Only the code goes out: an error's message can quote a file or a command. */
function end(span: Span | undefined, errorCode?: string): void {
  if (errorCode) span?.setAttribute('error.type', errorCode).setStatus({ code: SpanStatusCode.ERROR })
  span?.end()
}

/** Turns the log into spans, in version 1.41 of OpenTelemetry's GenAI conventions. */
export class Spans {
  readonly #tracer: Tracer
  /** Gives nothing unless content was asked for. */
  readonly #content: (value: unknown) => string | undefined
  readonly #turns = new Map<string, Turn>()

  constructor(tracer: Tracer, content: (value: unknown) => string | undefined) {
    this.#tracer = tracer
    this.#content = content
  }

  startRequest(session: Session, { header, messages }: LlmRequest): void {
    const turn = this.#turns.get(session.id)
    if (!turn) return
    // Only what is new: the whole history in every span would grow with the square of a session's length.
    const added = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1)
    turn.request = this.#start(session, 'chat', header.model.id, turn.span, {
      ...modelAttributes(header.model),
      'gen_ai.input.messages': this.#content(added.map(conventional)),
    })
  }

  follow(session: Session, { type, data }: SessionEvent): void {
    const { id, header } = session
    if (type === 'turn/start') {
      const attributes = { ...modelAttributes(session.summary.model), 'gen_ai.agent.name': header.preset }
      const span = this.#start(
        session,
        'invoke_agent',
        header.preset,
        this.#turns.get(header.parentId ?? '')?.span,
        attributes,
      )
      this.#turns.set(id, { span, calls: new Map(), arguments: new Map() })
    }
    const turn = this.#turns.get(id)
    if (!turn) return
    if (type === 'assistant/message' || type === 'request/error') {
      if (data.usage) turn.request?.setAttributes(usageAttributes(data.usage))
      if (type === 'assistant/message') {
        const reason = data.finish === 'tool-calls' ? 'tool_call' : data.finish
        turn.request?.setAttributes({
          'gen_ai.response.finish_reasons': [reason],
          'gen_ai.output.messages': this.#content([{ ...conventional(data.message), finish_reason: reason }]),
        })
        turn.arguments = new Map(
          data.message.content.flatMap((block) => ('id' in block ? [[block.id, block.arguments]] : [])),
        )
      }
      end(turn.request, type === 'request/error' ? data.error.code : undefined)
      turn.request = undefined
    } else if (type === 'tool/call') {
      const span = this.#start(session, 'execute_tool', data.name, turn.calls.get(data.parentId ?? '') ?? turn.span, {
        'gen_ai.tool.name': data.name,
        'gen_ai.tool.call.id': data.callId,
        'gen_ai.tool.call.arguments': this.#content(data.arguments ?? turn.arguments.get(data.callId) ?? ''),
      })
      turn.calls.set(data.callId, span)
    } else if (type === 'tool/result') {
      const { callId, content, errorCode } = data.message
      end(
        turn.calls.get(callId)?.setAttributes({ 'gen_ai.tool.call.result': this.#content(textOf(content)) }),
        errorCode,
      )
      turn.calls.delete(callId)
    } else if (type === 'turn/end') {
      for (const open of [turn.request, ...turn.calls.values()]) end(open)
      end(turn.span, data.error?.code)
      this.#turns.delete(id)
    }
  }

  #start(session: Session, operation: string, subject: string, parent: Span | undefined, own: Attributes): Span {
    const attributes = { 'gen_ai.operation.name': operation, 'gen_ai.conversation.id': session.id, ...own }
    const kind = operation === 'chat' ? SpanKind.CLIENT : SpanKind.INTERNAL
    return this.#tracer.startSpan(
      `${operation} ${subject}`,
      { kind, attributes },
      parent ? trace.setSpan(ROOT_CONTEXT, parent) : ROOT_CONTEXT,
    )
  }
}
