import type * as Pi from '@earendil-works/pi-ai'
import type { LlmRequest } from '#core/llm/llm'
import { LlmError } from '#core/llm/llm-error'
import type { Opaque } from '#core/llm/messages'
import type { ModelInfo } from '#core/llm/model-info'
import type { Reply } from '#core/llm/reply'
import { contentFiltered, providerError } from '../../failures.ts'
import type { ModelAccess } from '../../model-access.ts'
import { stalled } from '../../transport.ts'
import { Exchange } from './exchange.ts'
import { Transcript } from './transcript.ts'

interface Target {
  name: string
  key?: string
  models: Pi.Models
  model: Pi.Model<Pi.Api>
  info: ModelInfo
  access: ModelAccess
}

/** The longest that a timer can be, which takes the SDKs' own limit of ten minutes out of play. */
const NO_TIMEOUT_MS = 2 ** 31 - 1

const SENT_BY_FETCH_ALONE = /^(anthropic-messages|openai-(completions|responses))$/
const OPAQUE_FIELDS = new Set(['textSignature', 'thinkingSignature', 'thoughtSignature', 'redacted', 'namespace'])
const FILTERED = /refusal|sensitive|content_filter|safety|recitation|prohibited|blocklist|guardrail/i

function opaqueOf(block: object): Opaque | undefined {
  const entries = Object.entries(block).filter(([field, value]) => OPAQUE_FIELDS.has(field) && value)
  return entries.length > 0 ? Object.fromEntries(entries) : undefined
}

function readEvent(event: Pi.AssistantMessageEvent, reply: Reply, streamedCalls: Set<number>): void {
  if (!('contentIndex' in event)) return
  const { contentIndex: key } = event
  const block = event.partial.content[key]
  const delta = 'delta' in event ? event.delta : ''
  if (block?.type !== 'toolCall') return void reply.block(key, block?.type === 'thinking' ? 'reasoning' : 'text', delta)
  reply.toolCall(key, { id: block.id, name: block.name, arguments: delta })
  if (delta) streamedCalls.add(key)
}

function settle({ content }: Pi.AssistantMessage, reply: Reply, streamedCalls: Set<number>): void {
  for (const [key, block] of content.entries()) {
    if (block.type === 'text') reply.settle(key, 'text', block.text, opaqueOf(block))
    else if (block.type === 'thinking') reply.settle(key, 'reasoning', block.thinking, opaqueOf(block))
    else {
      reply.toolCall(key, { id: block.id, name: block.name })
      // The arguments stay as the model wrote them, so that a mistake in them is seen as one.
      reply.settle(
        key,
        'tool-call',
        streamedCalls.has(key) ? undefined : JSON.stringify(block.arguments),
        opaqueOf(block),
      )
    }
  }
}

async function failureOf(message: Pi.AssistantMessage, exchange: Exchange, { name, key }: Target): Promise<LlmError> {
  const { errorMessage: body = '', rawStopReason = '' } = message
  if (exchange.fault) return exchange.fault
  if (FILTERED.test(rawStopReason)) return contentFiltered(name, body)
  if (/ended (without|before)/i.test(body))
    return new LlmError('STREAM_INCOMPLETE', `The reply of ${name} ended early.`)
  return providerError({ provider: name, key, ...exchange.refusal, body: exchange.refusal?.body || body })
}

function optionsOf({ header, maxOutput, sessionId }: LlmRequest, info: ModelInfo): Pi.SimpleStreamOptions {
  const effort = header.model.effort ?? info.defaultEffort
  return {
    reasoning: effort === 'off' ? undefined : (effort as Pi.ThinkingLevel | undefined),
    maxTokens: maxOutput ?? info.maxOutput,
    sessionId,
    // The log is the only truth: no state is left with the provider.
    disableContinuation: true,
    transport: 'sse',
    timeoutMs: NO_TIMEOUT_MS,
    maxRetries: 0,
  }
}

/** Taken from a `fetch` that sends nothing: the SDKs still change what pi-ai's `onPayload` is shown. */
export async function bodyOfPi(
  { models, model, info, access }: Target,
  request: LlmRequest,
): Promise<string | undefined> {
  if (!SENT_BY_FETCH_ALONE.test(model.api)) return undefined
  let body: string | undefined
  const fetch: typeof globalThis.fetch = async (input, init) => {
    body ??= await new Request(input, init).text()
    throw new Error('Not sent.')
  }
  const { context } = await Transcript.of(request, model, access)
  await models.completeSimple(model, context, { ...optionsOf(request, info), apiKey: 'none', fetch })
  return body
}

export async function streamPi(target: Target, request: LlmRequest, reply: Reply, signal: AbortSignal): Promise<void> {
  const { models, model, info, access } = target
  const transcript = await Transcript.of(request, model, access)
  const ending = new AbortController()
  const either = AbortSignal.any([signal, ending.signal])
  const exchange = new Exchange(access.transport, either)
  // Amazon's SDK takes no `fetch`, so its silence is timed here.
  const takesFetch = model.api !== 'bedrock-converse-stream'
  const seconds = access.idleSeconds()
  const watchdog = !takesFetch && seconds > 0 ? setTimeout(() => ending.abort(), seconds * 1000) : undefined

  const events = models.streamSimple(model, transcript.context, {
    ...optionsOf(request, info),
    signal: either,
    fetch: takesFetch ? exchange.fetch : undefined,
    onResponse({ status, headers }) {
      if (!takesFetch && status !== 200) exchange.refusal = { status, headers, body: '' }
    },
  })
  const streamedCalls = new Set<number>()
  try {
    for await (const event of events) {
      watchdog?.refresh()
      readEvent(event, reply, streamedCalls)
    }
  } catch (error) {
    ending.abort()
    throw error
  } finally {
    clearTimeout(watchdog)
  }

  const message = await events.result()
  const { input, cacheRead, cacheWrite, output, cost } = message.usage
  const hasOwnPrices = access.configured()[model.provider]?.models?.[model.id]?.prices
  if (input + cacheRead + cacheWrite + output > 0) {
    reply.usage = { input, cacheRead, cacheWrite, output, cost: hasOwnPrices ? undefined : cost.total || undefined }
  }
  signal.throwIfAborted()
  if (ending.signal.aborted) throw stalled(target.name, seconds)
  if (message.stopReason === 'error' || message.stopReason === 'aborted') {
    ending.abort()
    throw await failureOf(message, exchange, target)
  }
  settle(message, reply, streamedCalls)
  reply.opaque = { api: model.api, prefix: transcript.digest, level: message.providerThinkingLevel }
  reply.finish = message.stopReason === 'length' ? 'length' : message.stopReason === 'toolUse' ? 'tool-calls' : 'stop'
}
