import type { IncomingMessage } from 'node:http'
import { text } from 'node:stream/consumers'
import { createParser } from 'eventsource-parser'
import { BridleError } from '#core/errors'
import type { LlmRequest } from '#core/llm/llm'
import type { FinishReason } from '#core/llm/messages'
import type { Reply } from '#core/llm/reply'
import { requestBody } from './body.ts'

export interface Endpoint {
  baseUrl: string
  apiKey?: string
}

interface Chunk {
  choices?: {
    delta?: {
      content?: string | null
      reasoning_content?: string | null
      tool_calls?: { index: number; id?: string; function?: { name?: string; arguments?: string } }[]
    }
    finish_reason?: string | null
  }[]
  usage?: { prompt_tokens: number; completion_tokens: number; prompt_cache_hit_tokens?: number } | null
}

const FINISH_REASONS: Record<string, FinishReason> = { stop: 'stop', tool_calls: 'tool-calls', length: 'length' }

function readChunk({ choices, usage }: Chunk, reply: Reply): void {
  const choice = choices?.[0]
  const delta = choice?.delta
  if (delta?.reasoning_content) reply.reasoning(delta.reasoning_content)
  if (delta?.content) reply.text(delta.content)
  for (const call of delta?.tool_calls ?? []) {
    reply.toolCall(call.index, { id: call.id, name: call.function?.name, arguments: call.function?.arguments })
  }
  if (choice?.finish_reason) reply.finish = FINISH_REASONS[choice.finish_reason]
  if (usage) {
    const cacheRead = usage.prompt_cache_hit_tokens ?? 0
    reply.usage = { input: usage.prompt_tokens - cacheRead, cacheRead, cacheWrite: 0, output: usage.completion_tokens }
  }
}

async function post({ baseUrl, apiKey }: Endpoint, body: Buffer[], signal: AbortSignal): Promise<IncomingMessage> {
  const url = new URL(`${baseUrl.replace(/\/+$/, '')}/chat/completions`)
  const client = url.protocol === 'https:' ? process.getBuiltinModule('https') : process.getBuiltinModule('http')
  const headers = {
    'content-type': 'application/json',
    'content-length': body.reduce((sum, part) => sum + part.length, 0),
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  }
  return new Promise((resolve, reject) => {
    const request = client.request(url, { method: 'POST', headers, signal }, resolve).on('error', reject)
    for (const part of body) request.write(part)
    request.end()
  })
}

export async function streamChat(
  endpoint: Endpoint,
  request: LlmRequest,
  reply: Reply,
  signal: AbortSignal,
): Promise<void> {
  const response = await post(endpoint, requestBody(request), signal)
  if (response.statusCode !== 200) {
    throw new BridleError('PROVIDER_ERROR', `The provider answered ${response.statusCode}: ${await text(response)}`)
  }
  const parser = createParser({
    onEvent({ data }) {
      if (data !== '[DONE]') readChunk(JSON.parse(data) as Chunk, reply)
    },
  })
  for await (const piece of response.setEncoding('utf8')) parser.feed(piece as string)
}
