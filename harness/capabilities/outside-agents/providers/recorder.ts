import type { Diff, PromptResponse, SessionUpdate, ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk'
import { structuredPatch } from 'diff'
import * as z from 'zod/mini'
import type {} from '#capabilities/todos/events'
import { textBlocks } from '#core/llm/messages'
import { Reply } from '#core/llm/reply'
import type { Session } from '#core/session/session'
import type { CardKind, CardView } from '#core/tools/cards'
import { finalize } from '#core/tools/pipeline'

/** As a parent, it keeps the other agent's calls out of the history, whose order they need not follow. */
export const OUTSIDE_CALL = 'outside'

const CARDS: Partial<Record<ToolKind, CardKind>> = {
  execute: 'terminal',
  edit: 'diff',
  read: 'read',
  search: 'search',
  fetch: 'web',
}
const TODO_STATES = { pending: 'pending', in_progress: 'active', completed: 'done' } as const
const TICK_MS = 50
/** A call is announced before its arguments are known, and some agents say no more until it has ended. */
const SETTLE_MS = 500

const count = z.catch(z.number(), 0)
/** Not in the stable protocol, but Claude Code and Codex send it. */
const Tokens = z.object({
  usage: z.object({ inputTokens: count, outputTokens: count, cachedReadTokens: count, cachedWriteTokens: count }),
})
const NO_TOKENS = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 }

interface OutsideCall extends ToolCallUpdate {
  callId: string
  updatedAt: number
  /** It waits for leave, or was refused. */
  isHeld?: boolean
  logged?: 'call' | 'start' | 'result'
  /** What a terminal of the agent's own has printed. */
  output: string
}

export const cardOf = ({ kind }: ToolCallUpdate): CardKind => CARDS[kind ?? 'other'] ?? 'generic'
export const diffsOf = ({ content }: ToolCallUpdate): Diff[] => content?.filter((part) => part.type === 'diff') ?? []

function viewOf(call: OutsideCall): CardView | undefined {
  const diffs = diffsOf(call)
  if (diffs.length === 0 || diffs.some(({ path }) => path !== diffs[0]!.path)) return undefined
  const hunks = diffs
    .flatMap(
      ({ oldText, newText }) =>
        structuredPatch('', '', oldText ?? '', newText, '', '', { timeout: 50, context: 3 })?.hunks ?? [],
    )
    .map(({ oldStart, newStart, lines }) => ({
      oldStart,
      newStart,
      lines: lines.filter((line) => !line.startsWith('\\')),
    }))
  const lines = (sign: string): number =>
    hunks.flatMap((hunk) => hunk.lines).filter((line) => line.startsWith(sign)).length
  return {
    card: 'diff',
    path: diffs[0]!.path,
    created: !diffs[0]!.oldText,
    added: lines('+'),
    removed: lines('-'),
    hunks,
  }
}

function resultText({ content, output, rawOutput }: OutsideCall): string {
  const parts = (content ?? []).flatMap((part) =>
    part.type === 'diff'
      ? `Changed ${part.path}`
      : part.type === 'content' && part.content.type === 'text'
        ? part.content.text
        : [],
  )
  if (output || typeof rawOutput === 'string') return output || (rawOutput as string)
  return parts.join('\n') || (rawOutput ? JSON.stringify(rawOutput, null, 2) : '')
}

/** Writes what another agent reports into a session's log, as the events that Bridle's own loop would make. */
export class Recorder {
  /** What is logged of the cost of the agent's own session, which it reports as a running total. */
  cost = 0
  readonly #session: Session
  readonly #calls = new Map<string, OutsideCall>()
  readonly #ticker = setInterval(() => this.#tick(), TICK_MS)
  #reply = new Reply()

  constructor(session: Session) {
    this.#session = session
  }

  take(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case 'agent_message_chunk':
      case 'agent_thought_chunk':
        if (update.content.type !== 'text') break
        for (const call of this.#calls.values()) this.#start(call)
        this.#reply[update.sessionUpdate === 'agent_message_chunk' ? 'text' : 'reasoning'](update.content.text)
        break
      case 'tool_call':
      case 'tool_call_update': {
        const call = this.#merge(update)
        if (call.status === 'completed' || call.status === 'failed')
          this.#end(call, call.status === 'failed' ? 'TOOL_FAILED' : undefined)
        break
      }
      case 'plan':
        this.#session.append('todos/changed', {
          items: update.entries.map(({ content, status }) => ({ text: content, status: TODO_STATES[status] })),
        })
        break
      case 'usage_update':
        if (update.cost?.currency !== 'USD' || update.cost.amount <= this.cost) break
        this.#session.append('usage/aside', {
          purpose: 'outside',
          usage: { ...NO_TOKENS, cost: update.cost.amount - this.cost },
        })
        this.cost = update.cost.amount
        break
      default:
    }
  }

  /** Logs a call that is waiting for leave. */
  asking(update: ToolCallUpdate): OutsideCall {
    const call = this.#merge(update)
    this.#announce(call)
    call.isHeld = true
    return call
  }

  #start(call: OutsideCall): void {
    this.#announce(call)
    if (call.logged !== 'call' || call.isHeld) return
    call.logged = 'start'
    this.#session.append('tool/start', { callId: call.callId })
  }

  finish(answer?: PromptResponse): void {
    const tokens = Tokens.safeParse(answer).data?.usage
    for (const call of this.#calls.values())
      this.#end(call, 'TOOL_OUTCOME_UNKNOWN', 'The agent ended before it said how this call went.')
    this.#flush(answer ? 'stop' : 'cancelled')
    if (!tokens) return
    const {
      inputTokens: input,
      outputTokens: output,
      cachedReadTokens: cacheRead,
      cachedWriteTokens: cacheWrite,
    } = tokens
    this.#session.append('usage/aside', { purpose: 'outside', usage: { input, output, cacheRead, cacheWrite } })
  }

  [Symbol.dispose](): void {
    clearInterval(this.#ticker)
    this.finish()
  }

  #merge(update: ToolCallUpdate): OutsideCall {
    const { toolCallId, _meta: meta } = update
    const call = this.#calls.get(toolCallId) ?? { toolCallId, callId: crypto.randomUUID(), updatedAt: 0, output: '' }
    this.#calls.set(toolCallId, call)
    Object.assign(
      call,
      Object.fromEntries(Object.entries(update).filter(([, value]) => value !== null && value !== undefined)),
    )
    call.updatedAt = Date.now()
    const printed = (meta?.terminal_output_delta ?? meta?.terminal_output) as { data?: unknown } | undefined
    if (typeof printed?.data === 'string') call.output = (call.output + printed.data).slice(-30_000)
    return call
  }

  #announce(call: OutsideCall): void {
    if (call.logged) return
    call.logged = 'call'
    this.#flush('tool-calls')
    const { callId, name, kind, title, rawInput } = call
    this.#session.append('tool/call', {
      callId,
      name: name ?? kind ?? 'tool',
      card: cardOf(call),
      title: title?.slice(0, 2000) ?? '',
      parentId: OUTSIDE_CALL,
      arguments: JSON.stringify(rawInput ?? {}),
    })
  }

  #end(call: OutsideCall, errorCode?: string, text = resultText(call)): void {
    if (call.logged === 'result') return
    this.#start(call)
    call.logged = 'result'
    const message = {
      role: 'tool',
      callId: call.callId,
      name: call.name ?? call.kind ?? 'tool',
      content: finalize(textBlocks(text)),
      errorCode,
    } as const
    this.#session.append('tool/result', { message, view: errorCode ? undefined : viewOf(call), parentId: OUTSIDE_CALL })
  }

  #flush(finish: 'stop' | 'tool-calls' | 'cancelled'): void {
    const [content, { runs }] = [this.#reply.blocks(), this.#reply]
    this.#reply = new Reply()
    if (content.length === 0) return
    const message = { role: 'assistant', content, model: this.#session.summary.model! } as const
    this.#session.append('assistant/message', { message, finish, runs })
  }

  #tick(): void {
    for (const chunk of this.#reply.drain()) this.#session.stream(chunk)
    for (const call of this.#calls.values()) {
      if (call.status === 'in_progress' || Date.now() - call.updatedAt > SETTLE_MS) this.#start(call)
    }
  }
}
